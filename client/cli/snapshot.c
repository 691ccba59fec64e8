/* assay snapshot: saves a source's columns, so that checks can run where the source is not. */
#include "client/cli/paths.h"
#include "client/cli/resources.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file that a snapshot will become. */
typedef struct {
    const char *path; /* Behind any link, which therefore stays one. */
    mode_t mode;
} target;

/* Anything else may be a source's data, and only a daemon knows which files its sources read. */
static bool may_replace(const char *path)
{
    static const char opening[] = "{\n  \"resources\": {";
    if (assay_str_ends_with(assay_str_of(path), ASSAY_STR(".json")))
        return true;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char start[sizeof opening - 1];
    size_t count = fread(start, 1, sizeof start, file);
    fclose(file);
    return memcmp(start, opening, count) == 0;
}

static bool find_target(assay_cli *cli, const char *path, target *out)
{
    struct stat old;
    if (stat(path, &old) != 0) {
        mode_t mask = umask(0); /* Setting it is the only way to read it. */
        umask(mask);
        *out = (target){path, DEFFILEMODE & ~mask};
        return true;
    }
    *out = (target){.mode = old.st_mode & ACCESSPERMS};
    if (!S_ISREG(old.st_mode))
        return assay_cli_fail(cli, "--output is not a regular file; leave it out to print instead");
    out->path = assay_path_real(cli, path);
    return out->path && (may_replace(out->path) ||
                         assay_cli_fail(cli, "%s is not a snapshot, so it is not replaced",
                                        assay_cli_quote(cli, path)));
}

/* Closes `fd`. Returns 0 or an errno. */
static int fill(assay_cli *cli, const Assay__V1__ListResourcesResponse *listing, int fd,
                mode_t mode)
{
    FILE *file = fdopen(fd, "w");
    if (!file)
        assay_arena_fail(cli->arena);
    assay_resources_write(cli, listing, file);
    bool ok = fflush(file) == 0 && !ferror(file) && fchmod(fd, mode) == 0 && fsync(fd) == 0;
    int cause = ok ? 0 : errno;
    fclose(file);
    return cause;
}

/* A reader sees the old file or the whole new one, and so does the disk after a crash. */
static bool save(assay_cli *cli, const Assay__V1__ListResourcesResponse *listing, const char *path)
{
    target t;
    if (!find_target(cli, path, &t))
        return false;
    char *draft = assay_format(cli->arena, "%s.XXXXXX", t.path);
    int fd = mkstemp(draft);
    if (fd < 0)
        return assay_cli_fail_on(cli, "write", path, errno);
    int cause = fill(cli, listing, fd, t.mode);
    if (!cause && rename(draft, t.path) == 0)
        return true;
    assay_cli_fail_on(cli, "write", path, cause ? cause : errno);
    unlink(draft);
    return false;
}

static assay_exit run(assay_cli *cli)
{
    assay_project project;
    if (!assay_project_open_here(cli, &project))
        return ASSAY_EXIT_FAILED;
    const char *output = cli->flags[ASSAY_FLAG_OUTPUT];
    Assay__V1__ListResourcesResponse *listing = assay_resources_list(cli, &project);
    bool ok = listing &&
              (listing->n_warnings == 0 ||
               assay_cli_fail(cli, "nothing was saved: a snapshot would lose those declarations"));
    if (ok && output && strcmp(output, "-") != 0)
        ok = save(cli, listing, output);
    else if (ok)
        assay_resources_write(cli, listing, stdout);
    assay_client_free_reply(listing);
    assay_project_close(&project);
    return ok ? ASSAY_EXIT_VALID : ASSAY_EXIT_FAILED;
}

const assay_command assay_snapshot_command = {
    .name = "snapshot",
    .operands = "[RESOURCE...]",
    .summary = "save a source's columns, to check without it",
    .details =
        "Writes the columns of the named resources, or of all that the source has, as JSON.\n"
        "A saved snapshot is a source itself: assay check --source FILE.json PATH\n",
    .flags = ASSAY_TAKES(SOURCE) | ASSAY_TAKES(RESOURCE) | ASSAY_TAKES(OUTPUT),
    .run = run,
};
