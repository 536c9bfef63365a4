/* The channel is a pipe, and its name is the number of its descriptor. A second pipe, which is the standard
 * input of every copy, holds a byte for each task. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): it declares O_PATH and environ.
#include "host/os/child.h"

#include "host/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100, READ_SIZE = 1 << 16, EXIT_NOT_STARTED = 127 };
/* A process that is stuck inside a kernel driver cannot be reaped, and must not stop the run. */
enum { EXIT_WAIT_MS = 5000 };

/* ---- The program's own file ---- */

static const char *program_name;
static int program_file = -1;

/* The kernel loads no interpreter if it is told to run the dynamic loader itself, as the bundle's launcher
 * may do. /proc/self/exe is then the loader, and argv[0] is the program's path. */
static bool started_by_loader(void) {
    return getauxval(AT_BASE) == 0;
}

void executable_remember(const char *started_as) {
    program_name = started_as;
    int file = open(started_by_loader() ? started_as : "/proc/self/exe", O_PATH);
    /* A chroot may have no /proc. */
    if (file < 0)
        file = open((const char *)getauxval(AT_EXECFN), O_PATH); // NOLINT(performance-no-int-to-ptr)
    /* The descriptor must not take the place of a standard stream that is closed. */
    program_file = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
}

/* Returns only on failure, with errno set. */
static void start_again(const char *channel_name, const char *job) {
    /* scripts/packaging/launcher.sh sets these two when it uses the bundle's loader. */
    const char *loader = getenv("WARPGAUGE_LOADER"), *libraries = getenv("WARPGAUGE_LIBRARY_PATH");
    if (!started_by_loader() || !loader || !libraries) {
        const char *words[] = {program_name, CHILD_OPTION, channel_name, job, NULL};
        fexecve(program_file, (char *const *)words, environ);
        return;
    }
    /* The loader needs a path, and only /proc has one for an open file. */
    char held[32];
    snprintf(held, sizeof held, "/proc/self/fd/%d", fcntl(program_file, F_DUPFD, STDERR_FILENO + 1));
    const char *program = access(held, R_OK) == 0 ? held : program_name;
    execl(loader, loader, "--library-path", libraries, program, CHILD_OPTION, channel_name, job,
          (char *)NULL);
}

/* ---- In the child ---- */

static int channel = -1;

static void end_own_group(void) {
    kill(-getpid(), SIGKILL);
    _exit(EXIT_FAILURE);
}

/* The channel reports an error once the parent is gone, however it died. */
static void *watch_parent(void *unused) {
    struct pollfd watched = {.fd = channel};
    while (poll(&watched, 1, -1) <= 0) {
    }
    end_own_group();
    return unused;
}

/* A thread watches the parent, because a signal on the parent's death would not reach the processes that the
 * driver has started. That signal then only has to wake a child that has been stopped. */
static void die_with_parent(void) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, watch_parent, NULL) == 0)
        prctl(PR_SET_PDEATHSIG, SIGCONT);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool child_start(const char *channel_name, Error *error) {
    /* With _GNU_SOURCE, strtol would tie the program to glibc 2.38. */
    double number = strtod(channel_name, NULL);
    channel = number > 0 && number < INT_MAX ? (int)number : -1;
    struct stat status;
    if (channel <= STDERR_FILENO || fstat(channel, &status) != 0 || !S_ISFIFO(status.st_mode))
        return set_error(error, "there is no channel '%s'", channel_name);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    die_with_parent();
    prctl(PR_SET_NAME, "warpgauge"); /* Otherwise top would show the number of the program's descriptor. */
    return true;
}

bool child_take_task(uint8_t *task) {
    return read(STDIN_FILENO, task, 1) == 1;
}

void child_send(char tag, const char *text) {
    if (channel >= 0 && dprintf(channel, "%c%.*s\n", tag, (int)strcspn(text, "\n"), text) < 0)
        end_own_group();
}

void child_exit(void) {
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}

/* ---- In the parent ---- */

/* The child gets a process group of its own, so that Ctrl-C reaches only the parent, and so that one kill
 * ends all that the child starts. */
static _Noreturn void become_child(int descriptor, int tasks, const char *job) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    char channel_name[16];
    snprintf(channel_name, sizeof channel_name, "%d", fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1));
    close(descriptor);
    dup2(tasks, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    start_again(channel_name, job);
    perror("warpgauge: cannot start this program again as a worker");
    _exit(EXIT_NOT_STARTED);
}

typedef struct {
    char *bytes; /* What has been read and not yet delivered. */
    size_t size;
    bool finished; /* Whether the last message has been delivered. */
} Inbox;

/* Reads what has arrived, and delivers each whole line. Returns false once the other end is closed. */
static bool read_messages(const Child *child, int descriptor, Inbox *inbox) {
    char *line = inbox->bytes = must_allocate(realloc(inbox->bytes, inbox->size + READ_SIZE));
    ssize_t got = read(descriptor, inbox->bytes + inbox->size, READ_SIZE);
    if (got <= 0)
        return got < 0 && errno == EINTR;
    inbox->size += (size_t)got;
    for (char *end; !inbox->finished && (end = memchr(line, '\n', inbox->size)); line = end + 1) {
        *end = '\0';
        inbox->size -= (size_t)(end + 1 - line);
        inbox->finished = *line && child->receive(child->context, line[0], line + 1);
    }
    memmove(inbox->bytes, line, inbox->size);
    return true;
}

typedef struct {
    pid_t pids[MAX_COPIES];
    size_t count;
} Processes;

/* The channel alone cannot tell, because a process that the child started may hold it open. */
static bool have_exited(const Processes *processes) {
    for (const pid_t *pid = processes->pids; pid < processes->pids + processes->count; pid++) {
        siginfo_t status = {0};
        if (waitid(P_PID, (id_t)*pid, &status, WEXITED | WNOHANG | WNOWAIT) != 0 || status.si_pid != *pid)
            return false;
    }
    return true;
}

static bool listen_to(const Child *child, const Processes *processes, int descriptor, Inbox *inbox,
                      Error *error) {
    double start_ns = monotonic_ns(), heard_ns = start_ns;
    while (!interrupted()) {
        /* This is asked first, so that the child's last messages are read. */
        bool exited = have_exited(processes);
        bool readable = poll(&(struct pollfd){descriptor, POLLIN}, 1, POLL_MS) > 0;
        if (readable ? !read_messages(child, descriptor, inbox) : exited)
            return set_error(error, "died");
        if (inbox->finished)
            return true;
        heard_ns = readable ? monotonic_ns() : heard_ns;
        if (monotonic_ns() - start_ns > child->deadline_seconds * 1e9)
            return set_typed_error(error, ERROR_TIMED_OUT, 0, "passed its deadline of %.4g s",
                                   child->deadline_seconds);
        if (monotonic_ns() - heard_ns > child->silence_seconds * 1e9)
            return set_typed_error(error, ERROR_TIMED_OUT, 0, "gave no sign of life for %g s",
                                   child->silence_seconds);
    }
    return set_typed_error(error, ERROR_INTERRUPTED, 0, "was interrupted");
}

/* Returns the wait status. A process that has begun to exit keeps its own, whatever signal it is sent. */
static int kill_and_reap(pid_t pid) {
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    int status = 0;
    for (int waited = 0; waitpid(pid, &status, WNOHANG) == 0 && waited < EXIT_WAIT_MS; waited++)
        poll(NULL, 0, 1);
    return status;
}

/* Returns the end to read from, or -1. */
static int offer_tasks(const Child *child) {
    int ends[2] = {-1, -1};
    if (child->task_count > 0 && pipe(ends) == 0 && write(ends[1], child->tasks, child->task_count) < 0)
        perror("warpgauge: cannot hand out the workers' tasks");
    close(ends[1]);
    return ends[0];
}

/* It stops at the first that cannot be started, with errno set. */
static Processes start_copies(const Child *child, const int ends[2], int tasks) {
    Processes started = {0};
    do {
        pid_t pid = fork();
        if (pid < 0)
            break;
        if (pid == 0) {
            close(ends[0]);
            become_child(ends[1], tasks, child->job);
        }
        started.pids[started.count++] = pid;
    } while (started.count < child->copies && started.count < MAX_COPIES);
    return started;
}

bool child_supervise(const Child *child, Error *error) {
    int ends[2] = {-1, -1}, tasks = offer_tasks(child), status = 0;
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* If the signal was inherited as ignored, the child's status would be lost. */
    Processes processes = pipe(ends) == 0 ? start_copies(child, ends, tasks) : (Processes){0};
    int start_errno = errno;
    close(ends[1]);
    close(tasks);
    Inbox inbox = {0};
    bool finished = processes.count > 0 && listen_to(child, &processes, ends[0], &inbox, error);
    for (size_t i = 0; i < processes.count; i++)
        status = kill_and_reap(processes.pids[i]);
    free(inbox.bytes);
    close(ends[0]);
    if (processes.count == 0)
        return set_error(error, "could not be started: %s", strerror(start_errno));
    if (finished || error->kind != ERROR_OTHER)
        return finished;
    if (WIFSIGNALED(status))
        return set_error(error, "was killed by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return set_error(error, "exited early with status %d", WEXITSTATUS(status));
}
