// The 32-bit process that runs a library. It loads it once, and forks a copy of itself for each case.
// Its standard input is a socket, on which it describes the library and then takes requests.
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <exception>

#include "session.h"

namespace {

constexpr uint8_t tickMs = 20;
long kibAtStart;

// A line of numbers, a line for each function, and an empty line.
void describe() {
    const auto& api = *GLUE(api, const psc::Api);
    dprintf(STDIN_FILENO, "%zu %zu %zu %u %u", api.clientSize, api.buffer, api.transferLimit,
            api.keepAlive, api.socketTimeout);
    for (int state : api.stateConstants) dprintf(STDIN_FILENO, " %d", state);
    const auto list = [](const char* name, psc::Function function) {
        if (function) dprintf(STDIN_FILENO, "\n%s %zu", name, reinterpret_cast<size_t>(function));
    };
    for (size_t index = 0; index < api.entryCount; index++) list(api.entries[index].name, api.entries[index].function);
    list("ExerciseShim", GLUE(exercise_shim, int64_t(const psc::Args&)));
    list("PlantOverflow", GLUE(plant_overflow, int64_t(const psc::Args&)));
    list("PlantUndefined", GLUE(plant_undefined, int64_t(const psc::Args&)));
    list("PlantLeak", GLUE(plant_leak, int64_t(const psc::Args&)));
    dprintf(STDIN_FILENO, "\n\n");
}

// A request is the case's process group, with the shared memory and the two pipes.
bool awaitRequest(pid_t& group) {
    int files[3];
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof files)];
    iovec data{&group, sizeof group};
    msghdr request{nullptr, 0, &data, 1, control, sizeof control, 0};
    if (recvmsg(STDIN_FILENO, &request, MSG_CMSG_CLOEXEC) != sizeof group || !CMSG_FIRSTHDR(&request)) return false;
    memcpy(files, CMSG_DATA(CMSG_FIRSTHDR(&request)), sizeof files);
    void* shared = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, files[0], 0);
    close(files[0]);
    channel = {static_cast<Shared*>(shared), files[1], files[2]};
    return shared != MAP_FAILED;
}

long peakKib() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

// The case's limits cover this process too.
void reportUsage() {
    kibAtStart = peakKib();
    struct sigaction action {};
    action.sa_flags = SA_RESTART;
    action.sa_handler = [](int) {
        channel.shared->grownKib = peakKib() - kibAtStart;
        channel.wake(tickMs);
    };
    sigaction(SIGPROF, &action, nullptr);
    const itimerval timer{{0, tickMs * 1000}, {0, tickMs * 1000}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

// The two take turns, and waking a process on another core can cost more than the turn itself.
void shareACoreWith(pid_t caseProcess) {
    const int core = sched_getcpu();
    if (core < 0) return;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    sched_setaffinity(caseProcess, sizeof cores, &cores);
}

void runCase(pid_t group, int nothing) {
    // Whatever ends the case's group ends this process, and the programs that the library starts.
    if (setpgid(0, group) != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    shareACoreWith(group);
    dup2(nothing, STDIN_FILENO);
    reportUsage();
    static const psc::Hooks hooks = session::hooks();
    GLUE(attach, void(const psc::Hooks*))(&hooks);
    session::serve();
}

}  // namespace

int main(int count, char** arguments) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The lines that a library prints must survive its crash.
    setvbuf(stdout, nullptr, _IOLBF, 0);
    // ASan looks up the real __cxa_throw as it starts, so this program must need the C++ runtime.
    if (count != 2) std::terminate();
    library = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    fflush(nullptr);
    describe();
    const int nothing = open("/dev/null", O_RDONLY);
    for (pid_t group; awaitRequest(group);) {
        const pid_t child = fork();
        if (child == 0) {
            runCase(group, nothing);
            _exit(0);
        }
        if (int status; child > 0 && waitpid(child, &status, 0) == child) {
            channel.shared->status = status;
            channel.shared->hasEnded = true;
        }
        munmap(channel.shared, sizeof(Shared));
        close(channel.input);
        close(channel.output);
    }
    _exit(0);
}
