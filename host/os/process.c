#include "host/os/process.h"

#include "host/base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    POLL_MS = 100,
    READ_SIZE = 1 << 16,
    EXIT_WAIT_MS =
        5000, /* A process stuck inside a kernel driver cannot be reaped, and must not stop the run. */
};

static volatile sig_atomic_t interrupt_seen;
static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

double monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

const char *time_stamp(Arena *arena, const char *format) {
    char text[64];
    time_t now = time(NULL);
    struct tm fields;
    strftime(text, sizeof text, format, gmtime_r(&now, &fields));
    return arena_text(arena, text);
}

const char *host_name(Arena *arena) {
    char name[256] = "";
    return gethostname(name, sizeof name - 1) == 0 && *name ? text_cleaned(arena, name) : "unknown";
}

void environment_set(const char *name, const char *value) {
    setenv(name, value, 1);
}

/* It stays loaded, because drivers are known to crash on their way out. */
bool library_loads(const char *name, Error *error) {
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL) || set_error(error, "%s", dlerror());
}

static void note_interrupt(int signal_number) {
    (void)signal_number;
    interrupt_seen = 1;
}

void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        sigaction(interrupts[i], &action, &before);
        if (interrupts[i] == SIGHUP && before.sa_handler == SIG_IGN) /* nohup */
            sigaction(SIGHUP, &before, NULL);
    }
    /* A closed pipe or a file-size limit is then an error to report, not the end of the run. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool interrupted(void) {
    return interrupt_seen;
}

static void end_own_group(void) {
    kill(-getpid(), SIGKILL);
    _exit(EXIT_FAILURE);
}

void channel_send(Channel channel, char tag, const char *text) {
    if (dprintf(channel.descriptor, "%c%s\n", tag, text) < 0)
        end_own_group();
}

/* The channel reports an error once its reader is gone, however that died. */
static void *watch_parent(void *channel) {
    struct pollfd watched = {.fd = ((const Channel *)channel)->descriptor};
    while (poll(&watched, 1, -1) <= 0) {
    }
    end_own_group();
    return NULL;
}

/* A thread does it, because the driver may be stuck with signals blocked, and because a signal on the
 * parent's death would not reach what the driver has started. That signal only wakes a child that has been
 * stopped. */
static void die_with_parent(Channel *channel) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool watched = pthread_create(&thread, NULL, watch_parent, channel) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, watched ? SIGCONT : SIGKILL);
#else
    (void)watched;
#endif
}

/* In a process group of its own, so that Ctrl-C reaches only the parent, and one kill ends all that it
 * starts. */
static void become_child(const Child *child, Channel channel) {
    setpgid(0, 0);
    die_with_parent(&channel);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        signal(interrupts[i], SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    fcntl(channel.descriptor, F_SETFD, FD_CLOEXEC);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    child->body(child->context, channel);
    fflush(NULL);
    _exit(EXIT_SUCCESS); /* Drivers' exit handlers are known to crash and hang. */
}

typedef struct {
    char *bytes;
    size_t size;
    bool finished;
} Inbox;

/* Delivers each whole line. False once the child has closed its end. */
static bool read_messages(const Child *child, int descriptor, Inbox *inbox) {
    inbox->bytes = must_allocate(realloc(inbox->bytes, inbox->size + READ_SIZE));
    ssize_t got = read(descriptor, inbox->bytes + inbox->size, READ_SIZE);
    if (got <= 0)
        return got < 0 && errno == EINTR;
    size_t start = 0, end = inbox->size + (size_t)got;
    for (size_t at = inbox->size; at < end; at++)
        if (inbox->bytes[at] == '\n') {
            inbox->bytes[at] = '\0';
            inbox->finished |=
                at > start && child->receive(child->context, inbox->bytes[start], inbox->bytes + start + 1);
            start = at + 1;
        }
    inbox->size = end - start;
    memmove(inbox->bytes, inbox->bytes + start, inbox->size);
    return true;
}

/* The channel alone cannot tell, because something that the child started may hold it open. */
static bool has_exited(pid_t pid) {
    siginfo_t status = {0};
    return waitid(P_PID, (id_t)pid, &status, WEXITED | WNOHANG | WNOWAIT) == 0 && status.si_pid == pid;
}

static ChildEnd listen_to(const Child *child, pid_t pid, int descriptor, Inbox *inbox, Error *error) {
    double start_ns = monotonic_ns(), heard_ns = start_ns;
    while (!inbox->finished) {
        if (interrupted()) {
            set_error(error, "was interrupted");
            return CHILD_INTERRUPTED;
        }
        bool exited = has_exited(pid); /* Asked first, so that its last words are still read. */
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, POLL_MS) > 0) {
            if (!read_messages(child, descriptor, inbox))
                return CHILD_DIED;
            heard_ns = monotonic_ns();
        } else if (exited) {
            return CHILD_DIED;
        }
        if (child->tick)
            child->tick(child->context);
        bool late = monotonic_ns() - start_ns > child->deadline_seconds * 1e9;
        if (!inbox->finished && (late || monotonic_ns() - heard_ns > child->silence_seconds * 1e9)) {
            set_error(error, late ? "passed its deadline of %g s" : "gave no sign of life for %g s",
                      late ? child->deadline_seconds : child->silence_seconds);
            return CHILD_TIMED_OUT;
        }
    }
    return CHILD_FINISHED;
}

/* A process that has begun to exit keeps its own status, whatever it is sent. */
static int kill_and_reap(pid_t pid) {
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    int status = 0;
    for (int waited = 0; waitpid(pid, &status, WNOHANG) == 0 && waited < EXIT_WAIT_MS; waited++)
        poll(NULL, 0, 1);
    return status;
}

ChildEnd child_supervise(const Child *child, Error *error) {
    int ends[2] = {-1, -1};
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would discard the child's status. */
    pid_t pid = pipe(ends) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        become_child(child, (Channel){ends[1]});
    }
    if (pid < 0)
        set_error(error, "could not be started: %s", strerror(errno));
    close(ends[1]);
    Inbox inbox = {0};
    ChildEnd end = pid > 0 ? listen_to(child, pid, ends[0], &inbox, error) : CHILD_DIED;
    int status = pid > 0 ? kill_and_reap(pid) : 0;
    free(inbox.bytes);
    close(ends[0]);
    if (pid > 0 && end == CHILD_DIED && WIFSIGNALED(status))
        set_error(error, "was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (pid > 0 && end == CHILD_DIED)
        set_error(error, "exited early with status %d", WEXITSTATUS(status));
    return end;
}
