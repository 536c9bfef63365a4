/* The channel is a pair of sockets, which carries the job one way and the messages the other. */
#include "host/os/child.h"

#include "host/os/executable.h"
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
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { POLL_MS = 100, READ_SIZE = 1 << 16, EXIT_NOT_STARTED = 127 };
/* A process that is stuck inside a kernel driver cannot be reaped, and must not stop the run. */
enum { EXIT_WAIT_MS = 5000 };

struct Channel {
    int descriptor;
    char *inbox; /* What has been read and not yet delivered. */
    size_t size;
};

/* Adds what has arrived to the inbox. Returns false once the other end is closed. */
static bool read_more(Channel *channel) {
    channel->inbox = must_allocate(realloc(channel->inbox, channel->size + READ_SIZE));
    ssize_t got = read(channel->descriptor, channel->inbox + channel->size, READ_SIZE);
    if (got <= 0)
        return got < 0 && (errno == EINTR || errno == EAGAIN);
    channel->size += (size_t)got;
    return true;
}

/* ---- In the child ---- */

static void signal_on_parents_death(int signal_number) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, signal_number);
#else
    (void)signal_number;
#endif
}

static void end_own_group(void) {
    kill(-getpid(), SIGKILL);
    _exit(EXIT_FAILURE);
}

/* The channel reports a hang-up once the parent is gone, however it died. */
static void *watch_parent(void *channel) {
    struct pollfd watched = {.fd = ((const Channel *)channel)->descriptor};
    while (poll(&watched, 1, -1) <= 0) {
    }
    end_own_group();
    return NULL;
}

/* A thread watches the parent, because a signal on the parent's death would not reach the processes that the
 * driver has started. That signal then only has to wake a child that has been stopped. */
static void die_with_parent(Channel *channel) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, watch_parent, channel) == 0)
        signal_on_parents_death(SIGCONT);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

const Channel *child_start(Arena *arena, const char *channel_name, const char **job, Error *error) {
    static Channel channel;
    char *rest = NULL, *end = NULL;
    long number = strtol(channel_name, &rest, 10);
    channel.descriptor = !*rest && number > STDERR_FILENO && number < INT_MAX ? (int)number : -1;
    struct stat status;
    bool is_open = fstat(channel.descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
    while (is_open && !end && read_more(&channel))
        end = memchr(channel.inbox, '\n', channel.size);
    if (!end) {
        set_error(error, "none came on the channel '%s'", channel_name);
        return NULL;
    }
    *job = arena_format(arena, "%.*s", (int)(end - channel.inbox), channel.inbox);
    fcntl(channel.descriptor, F_SETFD, FD_CLOEXEC);
    die_with_parent(&channel);
#ifdef __linux__
    prctl(PR_SET_NAME, "warpgauge"); /* Otherwise top would show the number of the program's descriptor. */
#endif
    return &channel;
}

void channel_send(const Channel *channel, char tag, const char *text) {
    if (dprintf(channel->descriptor, "%c%.*s\n", tag, (int)strcspn(text, "\n"), text) < 0)
        end_own_group();
}

void child_exit(void) {
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}

/* ---- In the parent ---- */

/* The child gets a process group of its own, so that Ctrl-C reaches only the parent, and so that one kill
 * ends all that the child starts. */
static _Noreturn void become_child(int descriptor) {
    setpgid(0, 0);
    signal_on_parents_death(SIGKILL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    char channel_name[16];
    snprintf(channel_name, sizeof channel_name, "%d", fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1));
    close(descriptor);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    executable_restart(CHILD_OPTION, channel_name);
    perror("warpgauge: cannot start this program again as a worker");
    _exit(EXIT_NOT_STARTED);
}

/* Sends as much as the socket takes, and returns the rest of the job, or NULL once its line is complete. */
static const char *send_job(int descriptor, const char *rest) {
    ssize_t sent =
        *rest ? send(descriptor, rest, strlen(rest), MSG_NOSIGNAL) : send(descriptor, "\n", 1, MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR ? rest : NULL;
    return *rest ? rest + sent : NULL;
}

/* Delivers each whole line in the inbox, and returns whether the last message was among them. */
static bool deliver_messages(const Child *child, Channel *channel) {
    bool finished = false;
    char *line = channel->inbox;
    for (char *end; (end = memchr(line, '\n', channel->size)); line = end + 1) {
        *end = '\0';
        channel->size -= (size_t)(end + 1 - line);
        finished |= *line && child->receive(child->context, line[0], line + 1);
    }
    memmove(channel->inbox, line, channel->size);
    return finished;
}

/* The channel alone cannot tell, because a process that the child started may hold it open. */
static bool has_exited(pid_t pid) {
    siginfo_t status = {0};
    return waitid(P_PID, (id_t)pid, &status, WEXITED | WNOHANG | WNOWAIT) == 0 && status.si_pid == pid;
}

/* The job is sent piece by piece within this loop, so the deadlines hold for a child that never reads it. */
static bool converse(const Child *child, pid_t pid, Channel *channel, Error *error) {
    double start_ns = monotonic_ns(), heard_ns = start_ns;
    const char *unsent = child->job;
    while (!interrupted()) {
        bool exited = has_exited(pid); /* This is asked first, so that the child's last messages are read. */
        struct pollfd watched = {.fd = channel->descriptor, .events = unsent ? POLLIN | POLLOUT : POLLIN};
        poll(&watched, 1, POLL_MS);
        if (unsent && watched.revents & POLLOUT)
            unsent = send_job(channel->descriptor, unsent);
        bool readable = watched.revents & ~POLLOUT;
        if (readable ? !read_more(channel) : exited)
            return set_error(error, "died");
        if (readable && deliver_messages(child, channel))
            return true;
        heard_ns = readable ? monotonic_ns() : heard_ns;
        if (child->tick)
            child->tick(child->context);
        if (monotonic_ns() - start_ns > child->deadline_seconds * 1e9)
            return set_typed_error(error, ERROR_TIMED_OUT, 0, "passed its deadline of %g s",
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

bool child_supervise(const Child *child, Error *error) {
    int ends[2] = {-1, -1};
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* If the signal was inherited as ignored, the child's status would be lost. */
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        become_child(ends[1]);
    }
    int start_errno = errno;
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    Channel channel = {ends[0]};
    bool finished = pid > 0 && converse(child, pid, &channel, error);
    int status = pid > 0 ? kill_and_reap(pid) : 0;
    free(channel.inbox);
    close(ends[0]);
    if (pid < 0)
        return set_error(error, "could not be started: %s", strerror(start_errno));
    if (finished || error->kind != ERROR_OTHER)
        return finished;
    if (WIFSIGNALED(status))
        return set_error(error, "was killed by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return set_error(error, "exited early with status %d", WEXITSTATUS(status));
}
