/* A temporary file, and a rename. */
#include "client/cli/draft.h"

#include "client/cli/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_target(assay_cli *cli, assay_draft *draft)
{
    struct stat old;
    if (stat(draft->label, &old) != 0) {
        mode_t mask = umask(0); /* Setting it is the only way to read it. */
        umask(mask);
        draft->mode = DEFFILEMODE & ~mask;
        draft->target = draft->label;
        return true;
    }
    if (!S_ISREG(old.st_mode))
        return assay_cli_fail(cli, "--output is not a regular file; leave it out to print instead");
    draft->mode = old.st_mode & ACCESSPERMS;
    draft->target = assay_path_real(cli, draft->label);
    return draft->target;
}

bool assay_draft_open(assay_cli *cli, const char *path, assay_draft *out)
{
    *out = (assay_draft){.label = path};
    if (!find_target(cli, out))
        return false;
    char *name = assay_format(cli->arena, "%s.XXXXXX", out->target);
    int fd = mkstemp(name);
    if (fd < 0)
        return assay_cli_fail_on(cli, "write", path, errno);
    out->path = assay_path_real(cli, name);
    out->file = out->path ? fdopen(fd, "w") : NULL;
    if (!out->file) {
        unlink(name);
        assay_arena_fail(cli->arena);
    }
    return true;
}

bool assay_draft_publish(assay_cli *cli, assay_draft *draft)
{
    int fd = fileno(draft->file);
    if (fflush(draft->file) != 0 || ferror(draft->file) || fchmod(fd, draft->mode) != 0 ||
        fsync(fd) != 0 || rename(draft->path, draft->target) != 0) {
        assay_cli_fail_on(cli, "write", draft->label, errno);
        assay_draft_discard(draft);
        return false;
    }
    fclose(draft->file);
    draft->file = NULL;
    return true;
}

void assay_draft_discard(assay_draft *draft)
{
    if (!draft->file)
        return;
    fclose(draft->file);
    unlink(draft->path);
    draft->file = NULL;
}
