/* Headless Chromium, driven through the DevTools protocol on a pipe. It ends with the test. */
#pragma once

#include "support/test.h"

/* Loads a local file. The test is skipped where there is no `chromium` on the PATH. */
void browser_open(const char *path);

/* The value of a script's last expression, as text. A promise is waited for. */
const char *browser_ask(const char *script);

void browser_press(const char *key); /* Such as "ArrowRight". */

/* Closes it. The test fails if the page wrote to the console, threw, or asked for another file. */
void browser_close(void);
