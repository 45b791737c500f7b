/* Folders of fuzzer inputs. Each file is named for its hash, so folders merge by copying. */
#pragma once

#include "campaign/input.h"

ws_status ws_corpus_add(const char *folder, const ws_input *input);

/* Copies every input that `to` lacks, each in one step. A missing `from` is empty. Hidden files are
 * skipped, and so are unfinished ones if `whole_only`. */
ws_status ws_corpus_copy(const char *from, const char *to, bool whole_only);

uint64_t ws_corpus_size(const char *folder);
