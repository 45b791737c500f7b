/* The man page and shell completion, which both come from the tables of commands. */
#include "support/test.h"

#include <string.h>

#define OFFERS(...) WAKESIM("complete", "--", __VA_ARGS__).out

TEST(each_place_on_a_line_gets_its_own_words) {
    assert_contains(OFFERS("che"), "check\tFind");
    assert_lacks(OFFERS(""), "complete");
    assert_contains(OFFERS("help", "rep"), "replay\t");
    assert_string_equal(OFFERS("check", "sh"), "shared-flag\n:files\n");
    assert_string_equal(OFFERS("check", "--runs", "5", "-o", "a=b", "fi"), "fifo\n:files\n");
    assert_string_equal(OFFERS("check", "--json", "fifo", "fi"), ":files\n");
    assert_string_equal(OFFERS("compare", "fifo", "li"), "lifo-slot\n:files\n");
    assert_string_equal(OFFERS("replay", "--executor", "fi"), "fifo\n:files\n");
    assert_string_equal(OFFERS("check", "fifo", "--out", ""), ":folders\n");
    assert_string_equal(OFFERS("build", "a.c", "--", "--j"), ":files\n");
    assert_string_equal(OFFERS("doctor", "fifo", ""), "");
    assert_string_equal(OFFERS("nonsense", ""), "");
}

TEST(values_come_from_each_flags_reader) {
    assert_string_equal(OFFERS("check", "--only", "los"), "lost-wakeup\n");
    assert_string_equal(OFFERS("check", "--ignore=leak,de"), "leak,deadlock\n");
    assert_string_equal(OFFERS("fuzz", "--engine", ""), "libfuzzer\nafl\n");
    assert_string_equal(OFFERS("new", "--lang", "r"), "rust\n");
    assert_string_equal(OFFERS("check", "--runs", ""), "");
}

/* `words` are as bash splits them. */
static const char *bash_offers(const char *words) {
    return RUN("bash", "-c",
               test_format("source \"$1\"; COMP_WORDS=(\"$2\" %s); "
                           "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                           "_wakesim \"$2\" \"${COMP_WORDS[-1]}\"; echo \"${COMPREPLY[*]}\"",
                           words),
               "-", source_path("sim/cli/shells/wakesim.bash"), build_path("wakesim"))
        .out;
}

TEST(bash_joins_what_it_split) {
    write_file("first.so", "");
    assert_string_equal(bash_offers("check --only = los"), "lost-wakeup\n");
    assert_string_equal(bash_offers("fuzz --engine ="), "libfuzzer afl\n");
    assert_string_equal(bash_offers("check -o cap = 3 fi"), "fifo first.so\n");
    assert_string_equal(bash_offers("check --fail-f"), "--fail-fast\n");
}

TEST(the_man_page_has_every_command_and_flag) {
    char *page = WAKESIM("manual").out;
    char *to = page;
    for (const char *from = page; *from; from++)
        if (*from != '\\') *to++ = *from;
    *to = '\0';

    char *commands = OFFERS("");
    assert_contains(commands, "check\t");
    for (char *line; *(line = strsep(&commands, "\n"));) {
        const char *command = strsep(&line, "\t");
        const char *section = strstr(page, test_format(".SS\n&wakesim %s ", command));
        assert_non_null(section);
        section = test_keep(strndup(section, (size_t)(strstr(section, "\n.S") - section)));
        char *flags = OFFERS(command, "--");
        assert_contains(flags, "--help\t");
        for (char *flag; *(flag = strsep(&flags, "\n"));)
            assert_contains(section, strsep(&flag, "\t"));
    }
}
