/* Forms of input and of the command line. */
#include <string.h>
#include <unistd.h>

#include "job.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Every form holds a triangle with a tail. */
static const counts paw = {4, 4, 1};

static const char *const forms[] = {
    "# comment\n% comment\n\n1 2\n  # indented\n2 3 # trailing\n \t\n3 1\n3 4",
    "from\tto\n1\t2\n 2   3 \n3 \t1\t\n3\t4\t0.5\tsome text\n",
    "\xEF\xBB\xBFNode A,Node B,Weight\r\n1,2,9\r\n2 , 3,\r\n,,\r\n3,1,\"a,b\"\r\n3,4 # c\r\n\r\n",
    "\xEF\xBB\xBF"
    "sep=;\n1;2;0,5\n2.0;3.0\n3; 1\n003;4\n",
    "\"u\",\"v\"\n\"1\",\"2\"\n\"2\" \"3\"\n\"3\";\"1\"\n3,\"4\"\n",
    "1 2 7\r2 3 7\r3 1 7\r3 4 7\r",
    "1 2 {'weight': 1, 'a': 2}\n2 3 {}\n3 1\n3 4\n",
    "18446744073709551615 0\n0 4294967296\n4294967296 18446744073709551615\n0 "
    "18446744073709551614\n",
    ",Target,label,SOURCE\n0,1,a b,2\n1,2,\"c,d\",3\n2,3,,1\n3,3,e,4\n",
    "Edge id\tsrc\tdst\n\t1\t2\n9\t2\t3\n9\t3\t1\n9\t3\t4\n",
    "%%MatrixMarket matrix coordinate real general\n% comment\n9 9 4\n1 2 .5\n2 3 1e3\n3 1 1\n3 4 "
    "-1\n",
};

Test(inputs, every_form_gives_the_same_answer)
{
    for (size_t i = 0; i < COUNT(forms); i++)
        expect_counts(RUN(file_of(forms[i], strlen(forms[i])), INPUT), paw, forms[i]);
}

Test(inputs, a_pipe_is_read)
{
    int ends[2];
    size_t size = strlen(forms[0]);
    cr_assert(pipe(ends) == 0 && write(ends[1], forms[0], size) == (ssize_t)size);
    close(ends[1]);
    expect_counts(RUN(fdopen(ends[0], "r"), "-"), paw, "a pipe");
}

Test(inputs, a_header_that_is_guessed_is_mentioned)
{
    job done = RUN(FILE_OF("# comment\nleft right\n1 2\n"), INPUT);
    expect_counts(done, (counts){2, 1, 0}, "a header");
    cr_assert_not_null(strstr(done.errors, INPUT ":2: taken as a header"));
}

#define MATRIX "%%MatrixMarket matrix coordinate pattern general\n"

static const char *const malformed[][2] = {
    {"1 2\n\n# comment\n3 x\n", ":4: 'x' in column 2 is not a vertex id"},
    {"1 2\r\n2 3\r4\r\n", ":3: column 2 is empty or missing"},
    {"1,,2\n", ":1: column 2 is empty"},
    {"1,2\n#N/A,3\n", ":2: '#N/A'"},
    {"1 2x\n2 3\n", ":1: '2x'"},
    {"x 2\n2 3\n", ":1: 'x'"},
    {"garbage\n2 3\n", ":1: 'garbage'"},
    {"-1 -2\n2 3\n", ":1: '-1'"},
    {"a,b\nc,d\n1,2\n", ":2: 'c'"},
    {"a\tb\tweight\n1\t\t5\n", ":2: column 2 is empty"},
    {"1 2.5\n", ":1: '2.5'"},
    {"1,000;2,000\n", ":1: '000;2'"},
    {"1 18446744073709551616\n", ":1: '18446744073709551616'"},
    {"1,\"2\n", ":1: '\"2'"},
    {"1 \033[2J\n", ":1: '?[2J'"},
    {MATRIX "3 3 2\n1 2\n", ":3: the size line declares 2 entries, but the file has 1"},
    {MATRIX "3 4 1\n1 2\n", ":2: the matrix is not square"},
    {MATRIX "1 2\n", ":2: the size line needs"},
    {"%%MatrixMarket matrix array real general\n", ":1: only Matrix Market's coordinate format"},
    {"\x1F\x8B\x08", ":1: the file is compressed with gzip"},
    {"\xFF\xFE"
     "1",
     ":1: the file is UTF-16"},
};

Test(inputs, a_malformed_line_gets_its_place_and_the_cause)
{
    for (size_t i = 0; i < COUNT(malformed); i++) {
        char message[128];
        snprintf(message, sizeof message, INPUT "%s", malformed[i][1]);
        expect_refusal(RUN(file_of(malformed[i][0], strlen(malformed[i][0])), INPUT), message);
    }
    expect_refusal(RUN(FILE_OF("1 2\n3 4\0 5\n"), INPUT), INPUT ":2: a zero byte");
}

Test(inputs, unreadable_files_are_named)
{
    expect_refusal(RUN(NULL, "/no/such file"), "/no/such file: No such file");
    expect_refusal(RUN(NULL, "/"), "/: Is a directory");
}

Test(inputs, the_command_line_is_checked)
{
    job help = RUN(NULL, "--help");
    cr_assert(help.exit_code == 0 && strstr(help.output, "--heap"));
    expect_refusal(RUN(NULL, "--nonsense"), "--help");
    expect_refusal(RUN(NULL, "a", "b"), "one edge list");
    expect_refusal(RUN(NULL, "--edges=5", "a"), "one edge list");
    static const char *const amounts[] = {"", "1", "-1", "1.5G", "64X", "18014398509481985G"};
    for (size_t i = 0; i < COUNT(amounts); i++)
        expect_refusal(RUN(NULL, "--heap", amounts[i]), "--heap takes a number");
    expect_refusal(RUN(NULL, "--batch=0"), "--batch takes a number");
}
