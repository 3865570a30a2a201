/* Whole-file reading and writing on descriptors, without stdio's extra copy. */
#include "support/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/vector.h"

/* Keeps an endless input, such as a device, from taking all memory. */
enum { LARGEST_FILE = 1 << 30 };

bool file_read_descriptor(int descriptor, Buffer *contents) {
    struct stat status;
    if (fstat(descriptor, &status)) return false;
    for (size_t room = (size_t)status.st_size + 2;; room = 2) {
        if (contents->count + room > LARGEST_FILE) return errno = EFBIG, false;
        vector_reserve(contents->arena, contents, contents->count + room);
        ssize_t got = read(descriptor, contents->items + contents->count, contents->capacity - contents->count - 1);
        if (got == 0) return true;
        if (got > 0)
            contents->count += (uint32_t)got;
        else if (errno != EINTR)
            return false;
    }
}

bool file_write_descriptor(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

char *file_read(Arena *arena, const char *path, size_t *length) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    Buffer contents = {.arena = arena};
    bool complete = file_read_descriptor(descriptor, &contents);
    close(descriptor);
    if (length) *length = contents.count;
    return complete ? buffer_string(&contents) : NULL;
}

bool file_write(const char *path, const void *data, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) return false;
    bool complete = file_write_descriptor(descriptor, data, size);
    if (close(descriptor) == 0 && complete) return true;
    int cause = errno;
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode)) unlink(path);
    errno = cause;
    return false;
}
