// Two processes and a pipe. The sender notes its message only after the receiver has had it.
#include <TAU.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int there[2], back[2];
    char byte = 0;
    if (pipe(there) != 0 || pipe(back) != 0)
        return 1;
    TAU_PROFILE_INIT(argc, argv);
    TAU_PROFILE_SET_NODE(0);
    if (fork() == 0) {
        TAU_REGISTER_FORK(1, TAU_EXCLUDE_PARENT_DATA);
        TAU_PROFILE("receive", "", TAU_USER);
        bool arrived = read(there[0], &byte, 1) == 1;
        TAU_TRACE_RECVMSG(5, 0, 1);
        return !arrived || write(back[1], &byte, 1) != 1;
    }
    TAU_PROFILE("send", "", TAU_USER);
    bool answered = write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1;
    TAU_TRACE_SENDMSG(5, 1, 1);
    wait(NULL);
    return !answered || !RtsLayer::DumpEDF();
}
