/* Patterns. Every verdict in the tables is also that of Go 1.26. */
#include "core/functions/regex.h"

#include "core/base/utf8.h"
#include "core/functions/regex_members.h"
#include "tests/unit/test.h"

static const struct {
    const char *accepted, *refused, *culprit, *problem_has;
} neighbours[] = {
    {"(a)", "x(a(b)", "(a(b)", "never closed"},
    {"a\\)", "a)", ")", "closes no group"},
    {"(?)", "(?", "(?", "never closed"},
    {"(?:a)", "(?=a)", "(?=", "lookahead"},
    {"(?<a>b)", "(?<!a>b)", "(?<!", "lookbehind"},
    {"(?P<n>a)", "(?P<n>a)(?P=n)", "(?P=", "backreferences"},
    {"(>a)", "(?>a)", "(?>", "atomic"},
    {"(#a)", "(?#a)", "(?#", "comments"},
    {"(?P<1_a>x)", "(?P<é>x)", "(?P<é>", "ASCII"},
    {"(?<n>)", "(?<>)", "(?<>", "empty"},
    {"(?P<n>a)", "(?P<na)", "(?P<", "angle bracket"},
    {"(?imsU)", "(?ix)", "(?ix", "flags"},
    {"(?i-s:a)", "(?i-:a)", "(?i-:", "minus"},
    {"(?-is)", "(?-i-s)", "(?-i-", "flags"},

    {"^*", "*", "*", "nothing to repeat"},
    {"(|a)+", "(a|+)", "+", "nothing to repeat"},
    {"a(?i)*", "(?i)*", "*", "nothing to repeat"},
    {"\\Q(\\E?", "\\Q\\E?", "?", "nothing to repeat"},
    {"{,2}", "{2}", "{2}", "nothing to repeat"},
    {"a*(?i)*", "a**", "*", "needs parentheses"},
    {"a??", "a???", "?", "needs parentheses"},
    {"a{2}{03}", "a{2}{3}", "{3}", "needs parentheses"},
    {"a+?", "a++", "+", "possessive"},
    {"a{1000}", "a{1001}", "{1001}", "at most 1000"},
    {"a{1,99999999999", "a{1,99999999999}", "{1,99999999999}", "at most 1000"},
    {"a{2,2}", "a{2,1}", "{2,1}", "smaller"},
    {"(a{10}|b){100}", "(a{10}|b){101}", "{101}", "multiply"},
    {"((a{500})*){2,}", "((a{500})*){3,}", "{3,}", "multiply"},
    {"((a{999}){0}){2}", "((a{999}){0,}){2}", "{2}", "multiply"},

    {"a\\\\", "a\\", "\\", "nothing to escape"},
    {"\\Qa\\", "\\Qa\\E\\E", "\\E", "unknown escape"},
    {"\\A\\b\\B\\z", "\\Z", "\\Z", "unknown escape"},
    {"\\a\\f\\n\\r\\t\\v", "\\e", "\\e", "unknown escape"},
    {"\\_\\ é", "\\é", "\\é", "unknown escape"},
    {"(a)\\12", "(a)\\1", "\\1", "backreferences"},
    {"\\08", "\\80", "\\8", "backreferences"},
    {"k<n>", "\\k<n>", "\\k", "backreferences"},
    {"\\x4f", "\\x4g", "\\x4", "two digits"},
    {"\\x{0}", "\\x{}", "\\x{", "two digits"},
    {"\\x{0010FFFF}", "\\x{110000}", "\\x{110000}", "10FFFF"},

    {"\\pL\\Pn", "\\pX", "\\pX", "Unicode class"},
    {"\\p{Any}\\p{ASCII}", "\\p", "\\p", "Unicode class"},
    {"\\P{^Greek}", "\\P{^^Greek}", "\\P{^^Greek}", "Unicode class"},
    {"\\p{upper-case LETTER}", "\\p{Uppercase}", "\\p{Uppercase}", "Unicode class"},
    {"\\p{Yi}", "\\p{Old_Italic}", "\\p{Old_Italic}", "Unicode class"},
    {"\\p{L_u}", "\\p{_}", "\\p{_}", "Unicode class"},
    {"\\p{Lu}", "\\p{Lu", "\\p{", "closing brace"},

    {"[]]", "a[]", "[]", "never closed"},
    {"[^]]", "[^]", "[^]", "never closed"},
    {"[a-]", "[a-", "[a-", "never closed"},
    {"[à-é]", "[xé-à]", "é-à", "backwards"},
    {"[\\t-\\n]", "[\\r-\\n]", "\\r-\\n", "backwards"},
    {"[\\101-\\x41]", "[\\102-\\x41]", "\\102-\\x41", "backwards"},
    {"[\\d-a]", "[a-\\d]", "a-\\d", "end in a class"},
    {"[\\W\\pL]", "[a-\\b]", "\\b", "in brackets"},
    {"[[:^word:]]", "[[:Word:]]", "[:Word:]", "POSIX"},
    {"[[:a]b", "[[:a]b:]", "[:a]b:]", "POSIX"},
};

START_TEST(refuses_only_the_wrong_neighbour)
{
    const char *accepted = neighbours[_i].accepted, *refused = neighbours[_i].refused;
    assay_regex_syntax got = assay_regex_parse(arena, assay_str_of(accepted));
    ck_assert_msg(!got.problem, "%s: %s", accepted, got.problem);

    got = assay_regex_parse(arena, assay_str_of(refused));
    ck_assert_msg(got.problem, "%s: accepted", refused);
    ck_assert_msg(strstr(got.problem, neighbours[_i].problem_has), "%s: %s", refused, got.problem);
    ck_assert_msg(assay_str_is(got.culprit, neighbours[_i].culprit), "%s: blamed %.*s", refused,
                  ASSAY_STR_ARG(got.culprit));
}
END_TEST

static const struct {
    assay_str pattern;
    size_t group_count;
} groups[] = {
    {ASSAY_STR_INIT(""), 0},
    {ASSAY_STR_INIT("()|"), 1},
    {ASSAY_STR_INIT("((a)|(b)){0}"), 3},
    {ASSAY_STR_INIT("(?P<n>a)(?<n>b)"), 2},
    {ASSAY_STR_INIT("(?:a)(?i)(?s:b)"), 0},
    {ASSAY_STR_INIT("\\([(]\\Q(a)"), 0},
    {ASSAY_STR_INIT("\0(\\\0)"), 1},
};

START_TEST(counts_capturing_groups)
{
    assay_regex_syntax got = assay_regex_parse(arena, groups[_i].pattern);
    ck_assert_pstr_eq(got.problem, NULL);
    ck_assert_uint_eq(got.group_count, groups[_i].group_count);
}
END_TEST

/* `before` and `after`, each `count` times, around `middle`. */
static assay_regex_syntax parse_repeated(const char *before, const char *middle, const char *after,
                                         size_t count)
{
    assay_buf pattern = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        assay_buf_add_text(&pattern, before);
    assay_buf_add_text(&pattern, middle);
    for (size_t i = 0; i < count; i++)
        assay_buf_add_text(&pattern, after);
    return assay_regex_parse(arena, assay_buf_str(&pattern));
}

static const struct {
    const char *before, *middle, *after;
    size_t most;
    const char *problem_has;
} limits[] = {
    {"(", "ab", ")", 999, "deep"},        {"(", "a|b", ")", 999, "deep"},
    {"(", "a.", ")", 998, "deep"},        {"(?:", "a", ")*", 999, "deep"},
    {"(a", "", ")", 500, "deep"},         {"(?:^|", "", "$)", 500, "deep"},
    {"a{1000}", "", "", 3355, "large"},   {"(a){1000}", "", "", 1118, "large"},
    {".{0,1000}", "", "", 1677, "large"},
};

START_TEST(stops_at_a_limit)
{
    const char *before = limits[_i].before, *middle = limits[_i].middle, *after = limits[_i].after;
    ck_assert_pstr_eq(parse_repeated(before, middle, after, limits[_i].most).problem, NULL);
    const char *problem = parse_repeated(before, middle, after, limits[_i].most + 1).problem;
    ck_assert(problem && strstr(problem, limits[_i].problem_has));
}
END_TEST

START_TEST(plain_groups_nest_without_limit)
{
    ck_assert_pstr_eq(parse_repeated("(?:", "a", ")", 100000).problem, NULL);
    ck_assert_pstr_eq(parse_repeated("(?:.", "a", ")", 2000).problem, NULL);
}
END_TEST

static const char *const fragments[] = {
    "a",    "é",   "(",    ")",   "(?",   "(?:",  "(?P<",
    ">",    "i",   "-",    "|",   "*",    "?",    "{",
    "}",    ",",   "0",    "7",   "{40}", "[",    "]",
    "^",    "[:",  ":]",   "\\",  "\\Q",  "\\E",  "\\x",
    "\\x{", "\\p", "\\p{", "\\d", "L",    "word", "Connector_Punctuation",
};

START_TEST(blames_whole_characters_of_the_pattern)
{
    uint64_t seed = 1;
    size_t rounds = 20000, refused = 0;
    for (size_t round = 0; round < rounds; round++) {
        assay_buf buf = {.arena = arena};
        for (uint32_t left = 1 + random_below(&seed, 10); left; left--)
            assay_buf_add_text(&buf, fragments[random_below(&seed, ASSAY_COUNT_OF(fragments))]);
        assay_str pattern = assay_buf_str(&buf);
        assay_regex_syntax got = assay_regex_parse(arena, pattern);
        if (!got.problem)
            continue;
        refused++;
        bool inside = got.culprit.ptr >= pattern.ptr &&
                      got.culprit.ptr + got.culprit.len <= pattern.ptr + pattern.len;
        if (!inside || !got.culprit.len || !assay_utf8_is_valid(got.culprit))
            ck_abort_msg("%s: %s", pattern.ptr, got.problem);
    }
    ck_assert(refused > 0 && refused < rounds);
}
END_TEST

static const struct {
    const char *pattern;
    int32_t member, outsider;
} classes[] = {
    {"\\101", 'A', 'a'},         {".", '\r', '\n'},        {"\\s", '\f', '\v'},
    {"[[:space:]]", '\v', 0xa0}, {"[]a-]", '-', 'b'},      {"[^\\D1]", '2', '1'},
    {"\\p{Greek}", 0x3c3, 's'},  {"\\P{^Lu}", 0xc4, 0xe4}, {"\\p{Assigned}", 0xe000, 0x378},
    {"\\p{Yi}", 0xa000, 0x9fff}, {"(?i)k", 0x212a, 'l'},   {"(?i)i", 'I', 0x131},
    {"(?i)[^σ]", 's', 0x3c2},    {"(?i)\\W", '-', 0x17f},  {"(?i)(?-i)a", 'a', 'A'},
};

static bool has_member(assay_regex_set set, int32_t c)
{
    return assay_regex_set_overlaps(set, (assay_regex_set){&(assay_regex_range){c, c}, 1, 1});
}

START_TEST(finds_the_members_of_a_class)
{
    assay_regex_tree tree = assay_regex_parse_tree(arena, assay_str_of(classes[_i].pattern));
    const assay_regex_node *node = tree.root->parts.items[0]->parts.items[0];
    assay_regex_set set = assay_regex_members(&(assay_regex_resolver){.arena = arena}, node);
    ck_assert(has_member(set, classes[_i].member));
    ck_assert(!has_member(set, classes[_i].outsider));
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, finds_the_members_of_a_class, classes);
    ADD_TABLE_TEST(tests, refuses_only_the_wrong_neighbour, neighbours);
    ADD_TABLE_TEST(tests, counts_capturing_groups, groups);
    ADD_TABLE_TEST(tests, stops_at_a_limit, limits);
    tcase_add_test(tests, plain_groups_nest_without_limit);
    tcase_add_test(tests, blames_whole_characters_of_the_pattern);
}
