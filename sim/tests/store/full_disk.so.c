// Preloaded, it lets a program's files grow by DISK_ROOM_BYTES in all, and then fails their writes
// with ENOSPC. As on a real disk, the last write is cut short, and overwriting needs no room.
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long room_bytes;

__attribute__((constructor)) static void read_room(void) {
    const char *room = getenv("DISK_ROOM_BYTES");
    room_bytes = room ? strtol(room, NULL, 10) : 0;
}

// How many of these bytes fit, or -1.
static long fitting(int file, off_t offset, size_t size) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return (long)size;
    long growth = offset + (long)size - status.st_size;
    if (growth <= 0)
        return (long)size;
    long room = atomic_fetch_sub(&room_bytes, growth);
    long fit = growth <= room ? (long)size : (long)size - growth + (room > 0 ? room : 0);
    if (fit > 0)
        return fit;
    errno = ENOSPC;
    return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
    long fit = fitting(file, offset, size);
    return fit < 0 ? -1 : syscall(SYS_pwrite64, file, bytes, fit, offset);
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
    return pwrite(file, bytes, size, offset);
}

ssize_t write(int file, const void *bytes, size_t size) {
    long fit = fitting(file, lseek(file, 0, SEEK_CUR), size);
    return fit < 0 ? -1 : syscall(SYS_write, file, bytes, fit);
}

// GLib reserves a file's room first, and leaves it to the writes to find that there is none.
int fallocate(int file, int mode, off_t offset, off_t size) {
    (void)file, (void)mode, (void)offset, (void)size;
    errno = EOPNOTSUPP;
    return -1;
}

int fallocate64(int file, int mode, off64_t offset, off64_t size) {
    return fallocate(file, mode, offset, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
