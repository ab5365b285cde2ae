/* Processes that build the same program at the same moment, as the ranks of an MPI job do. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "files.h"
#include "scratch.h"
#include "stress.h"

enum { RANKS = 6 };

static const char source[] = "#include <mc/kernel.h>\n"
                             "MC_KERNEL void answer(MC_GLOBAL int *out) { *out = 42; }\n";

static pthread_barrier_t *start_line;

static void be_a_rank(const char *options)
{
    mc_program *program;
    mc_kernel *kernel;
    int *out, answer;
    BENCH_CHECK(freopen("/dev/null", "w", stdout) && freopen("log", "a", stderr));
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    alarm(200);
    mc_queue *queue = new_queue();
    BENCH_OK(mc_alloc(queue, sizeof *out, (void **)&out));
    BENCH_OK(mc_device_supports(bench_device(), MC_CAN_BUILD));
    pthread_barrier_wait(start_line);
    BENCH_OK(mc_program_build(bench_device(), source, options, &program));
    BENCH_OK(mc_program_kernel(program, "answer", &kernel));
    BENCH_OK(MC_LAUNCH(queue, kernel, 1, 1, out));
    BENCH_OK(mc_copy(queue, &answer, out, sizeof answer));
    BENCH_CHECK(answer == 42);
    _exit(0);
}

/* Gives how many ranks compiled. */
static int run_job(const char *options)
{
    remove("log");
    for (int rank = 0; rank < RANKS; rank++) {
        pid_t child = fork();
        BENCH_CHECK(child >= 0);
        if (child == 0) be_a_rank(options);
    }
    int failures = 0, compilers = RANKS;
    for (int status; wait(&status) > 0;)
        failures += status != 0;
    FILE *log = fopen("log", "re");
    BENCH_CHECK(log);
    for (char line[1024]; fgets(line, sizeof line, log);) {
        compilers -= strstr(line, "loaded a program from the kernel cache") != NULL;
        if (failures) fputs(line, stderr);
    }
    fclose(log);
    BENCH_CHECK(failures == 0);
    return compilers;
}

static size_t count_pocl_programs(void)
{
    glob_t found;
    size_t count = glob("pocl/*/*/program.bc", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void make_start_line(void)
{
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    start_line =
        mmap(NULL, sizeof *start_line, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    BENCH_CHECK(start_line != MAP_FAILED && !pthread_barrier_init(start_line, &shared, RANKS));
}

int main(void)
{
    enter_scratch();
    setenv("MC_LOG", "debug", 1);
    setenv("MC_CACHE_DIR", "kernels", 1);
    setenv("POCL_CACHE_DIR", "./pocl", 1);
    make_start_line();

    BENCH_CHECK(run_job(NULL) == 1);
    remove_tree("pocl"); /* as on another node, where all then unpack one binary */
    BENCH_CHECK(run_job(NULL) == 0);
    BENCH_CHECK(run_job("-Inowhere") == RANKS); /* which our cache skips */
    BENCH_CHECK(count_pocl_programs() <= 2);
    close_scratch();
    return 0;
}
