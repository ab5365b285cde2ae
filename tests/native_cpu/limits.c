/* The adapter's reading of /proc and /sys, on made-up trees. */
#include "helpers.h"
#include "machine.h"

TestSuite(limits, .init = enter_scratch, .fini = close_scratch);

Test(limits, the_tightest_ancestor_counts_in_version_2)
{
    write_file("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:   8000000 kB\n");
    write_file("proc/self/cgroup", "0::/jobs/a:b\n");
    write_file("sys/fs/cgroup/jobs/a:b/cpu.max", "250000 100000\n");
    write_file("sys/fs/cgroup/jobs/a:b/memory.max", "max\n");
    write_file("sys/fs/cgroup/jobs/cpu.max", "max 100000\n");
    write_file("sys/fs/cgroup/jobs/memory.max", "1000000\n");
    write_file("sys/fs/cgroup/jobs/memory.current", "700000\n");
    write_file("sys/fs/cgroup/jobs/memory.stat", "anon 1\nactive_file 5\ninactive_file 200000\n");
    cr_assert_eq(cpu_machine_quota(), 3);
    cr_assert_eq(cpu_machine_total_bytes(), 1000000);
    cr_assert_eq(cpu_machine_free_bytes(), 500000);
}

Test(limits, version_1_wins_in_a_container_that_hides_the_path)
{
    write_file("proc/self/cgroup",
               "5:cpuset:/other\n4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n0::/\n");
    write_file("sys/fs/cgroup/cpu.max", "100000 100000\n");
    write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    write_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    write_file("sys/fs/cgroup/memory/memory.usage_in_bytes", "8192\n");
    cr_assert_eq(cpu_machine_quota(), 4);
    cr_assert_eq(cpu_machine_total_bytes(), 4096);
    cr_assert_eq(cpu_machine_free_bytes(), 0);
}

Test(limits, missing_and_unlimited_groups_limit_nothing)
{
    write_file("proc/meminfo", "MemAvailable: 1234 kB\n");
    cr_assert_eq(cpu_machine_quota(), UINT64_MAX);
    write_file("proc/self/cgroup", "nonsense\n1:cpu:/\n");
    write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    cr_assert_eq(cpu_machine_quota(), UINT64_MAX);
    cr_assert_eq(cpu_machine_free_bytes(), 1234 * KIB);
}
