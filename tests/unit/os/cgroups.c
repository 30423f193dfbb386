#include "runner/os/linux/cgroups.h"
#include "core/run/machine.h"
#include "runner/os/files.h"
#include "runner/os/memory.h"
#include "tests/unit/harness/test.h"

#include <math.h>
#include <string.h>

struct fake_file {
    const char *folder, *name, *text;
};

static const char *root_with(struct arena *arena, const struct fake_file *files, size_t count,
                             struct error *err)
{
    const char *root = folder_make_temporary(arena, err);
    CHECK(root);
    for (const struct fake_file *file = files; file < files + count; file++) {
        const char *folder = file_join(arena, root, file->folder);
        struct bytes text = { (const uint8_t *)file->text, strlen(file->text) };
        CHECK(folder_make(folder, err));
        CHECK(file_create(file_join(arena, folder, file->name), text, err));
    }
    return root;
}

static size_t available_with(struct arena *arena, const struct fake_file *files, size_t count,
                             struct error *err)
{
    const char *root = root_with(arena, files, count, err);
    size_t available = memory_available(root);
    folder_remove(root);
    return available;
}

static double quota_with(struct arena *arena, const struct fake_file *files, size_t count,
                         struct error *err)
{
    const char *root = root_with(arena, files, count, err);
    double quota = cgroups_cpu_quota(root);
    folder_remove(root);
    return quota;
}

TEST(available_memory_is_the_least_of_the_machine_and_every_group_above)
{
    const struct fake_file files[] = {
        { "proc", "meminfo", "MemTotal: 900 kB\nMemAvailable:    100 kB\n" },
        { "proc/self", "cgroup", "0::/ci/job\n" },
        { "sys/fs/cgroup/ci/job", "memory.max", "max\n" },
        { "sys/fs/cgroup/ci", "memory.max", "50000\n" },
        { "sys/fs/cgroup/ci", "memory.current", "30000\n" },
        { "sys/fs/cgroup/ci", "memory.stat", "anon 1\ninactive_file 4000\nactive_file 500\n" },
    };
    CHECK(available_with(arena, files, 0, err) == SIZE_MAX);
    CHECK_EQUAL(available_with(arena, files, 3, err), 102400);
    CHECK_EQUAL(available_with(arena, files, COUNT(files), err), 24500);
}

TEST(a_container_under_version_1_groups_sees_its_limit_at_the_top)
{
    const struct fake_file files[] = {
        { "proc/self", "cgroup", "12:cpu:/other\n10:memory:/docker/abc\n" },
        { "sys/fs/cgroup/memory", "memory.limit_in_bytes", "9000\n" },
        { "sys/fs/cgroup/memory", "memory.usage_in_bytes", "2000\n" },
    };
    CHECK_EQUAL(available_with(arena, files, COUNT(files), err), 7000);
}

TEST(the_cpu_quota_is_the_tightest_of_every_group_above)
{
    const struct fake_file files[] = {
        { "proc/self", "cgroup", "0::/ci/job\n" },
        { "sys/fs/cgroup/ci/job", "cpu.max", "max 100000\n" },
        { "sys/fs/cgroup", "cpu.max", "400000 100000\n" },
        { "sys/fs/cgroup/ci", "cpu.max", "75000 50000\n" },
    };
    CHECK(isinf(quota_with(arena, files, 0, err)));
    CHECK(isinf(quota_with(arena, files, 2, err)));
    CHECK(quota_with(arena, files, 3, err) == 4);
    CHECK(quota_with(arena, files, 4, err) == 1.5);
}

TEST(a_cpu_quota_is_found_in_version_1_groups_that_share_a_hierarchy)
{
    const struct fake_file files[] = {
        { "proc/self", "cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n0::/\n" },
        { "sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "-1\n" },
        { "sys/fs/cgroup/cpu", "cpu.cfs_period_us", "100000\n" },
        { "sys/fs/cgroup/cpu/job", "cpu.cfs_quota_us", "50000\n" },
        { "sys/fs/cgroup/cpu/job", "cpu.cfs_period_us", "100000\n" },
    };
    CHECK(isinf(quota_with(arena, files, 3, err)));
    CHECK(quota_with(arena, files, COUNT(files), err) == 0.5);
}

TEST(a_cpu_quota_makes_another_class_of_machine)
{
    struct machine machine = { .cpu = "AMD EPYC", .cores = 8, .os = "Ubuntu 24.04" };
    CHECK_TEXT(machine_class(arena, &machine), "amd-epyc-8c-ubuntu-24.04");
    machine.cpu_quota = 1.5;
    CHECK_TEXT(machine_class(arena, &machine), "amd-epyc-8c-quota-1.5-ubuntu-24.04");
}
