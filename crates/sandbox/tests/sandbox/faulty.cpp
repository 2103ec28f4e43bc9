// One fault a function, for the sanitizers to report.
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static char *volatile block;
static volatile int number = INT_MAX;

extern "C" void overflow() {
    char copy[256];
    volatile size_t size = sizeof copy;
    block = static_cast<char *>(malloc(16));
    memcpy(copy, block, size);
    puts(copy);
}

static void release() { free(block); }

extern "C" void use_after_free() {
    block = static_cast<char *>(malloc(16));
    release();
    block[0] = 1;
}

extern "C" void wrap() { number = number + 1; }

extern "C" void wild() {
    puts("last words");
    block = reinterpret_cast<char *>(64);
    block[0] = 1;
}

extern "C" void recurse() {
    if (number) recurse();
    number = 0;
}

extern "C" void leak_and_exit() {
    block = static_cast<char *>(malloc(16));
    block = nullptr;
    exit(0);
}
