/* One handler, and the flag that engines watch. */
#include "client/cli/stop.h"

#include <signal.h>

static atomic_bool stop, is_deferred;
static atomic_int stopping_signal;

static void on_signal(int number)
{
    atomic_store(&stopping_signal, number);
    if (!atomic_load(&is_deferred))
        atomic_store(&stop, true);
}

/* Under nohup, a hangup stays ignored. */
const atomic_bool *assay_stop_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction old, new = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < ASSAY_COUNT_OF(numbers); i++)
        if (numbers[i] != SIGHUP ||
            (sigaction(SIGHUP, NULL, &old) == 0 && old.sa_handler != SIG_IGN))
            sigaction(numbers[i], &new, NULL);
    return &stop;
}

bool assay_stop_defer(void)
{
    atomic_store(&is_deferred, true);
    return atomic_exchange(&stop, false);
}

void assay_stop_obey(assay_cli *cli, const char *outcome)
{
    assay_cli_fail(cli, "the run was stopped%s", outcome);
    raise(atomic_load(&stopping_signal)); /* So that a shell's loop stops too. */
}
