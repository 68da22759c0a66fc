"""Confinement on Linux. Landlock restricts files and signals; seccomp restricts the network."""

import contextlib
import ctypes
import errno
import os
import socket
import sys
import sysconfig
import zoneinfo
from pathlib import Path

# Platform-specific or slow. A kernel calls `import_dependencies` before it is confined.
lazy import resource

lazy import pyseccomp as seccomp
lazy from matplotlib.font_manager import fontManager
lazy from py_landlock import AccessFs, Landlock

import aiclab
from aiclab.grading.limits import MAX_FILE_BYTES, MB, MEMORY_RESERVE_BYTES, Limits

SYSTEM_PATHS = """/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts
/usr/share/locale /usr/share/zoneinfo /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types
/dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu"""

# These open a socket, leave the process group that is killed at the end, or bypass Landlock.
DENIED_SYSCALLS = """socket socketcall io_uring_setup setsid setpgid truncate ptrace
process_vm_readv process_vm_writev pidfd_getfd keyctl add_key request_key shmget shmat msgget
mq_open unshare"""
# Landlock does not protect a file's mode, owner and times. Copying a file sets them, so these
# calls do nothing and report success.
IGNORED_SYSCALLS = """chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes
utimensat futimesat setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"""

CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_OVERRIDE_MASK = 1 << 1
SOCKET_TYPE_MASK = 0xF


def get_unavailable_reason() -> str:
    """Return why this system cannot confine student code, or an empty string if it can."""
    if sys.platform != "linux":
        return "confinement uses Landlock, which only Linux has"
    try:
        _ = seccomp.SyscallFilter, AccessFs, Landlock().abi_version
    except Exception as error:  # Each package raises its own type for a missing dependency.
        return f"confinement needs Landlock (Linux 5.13 or later) and libseccomp: {error}"
    return ""


def import_dependencies() -> None:
    """Resolve the lazy imports that need files outside the sandbox, such as the font cache."""
    get_unavailable_reason()
    _ = fontManager


def list_readable_paths() -> list[Path]:
    """List Python, its packages and the system libraries. Of a checkout, only aiclab/ is listed."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    paths = [prefix / name for prefix in prefixes for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths += [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    paths += [Path(sysconfig.get_path("stdlib")), Path(aiclab.__file__).parent]
    paths += map(Path, [*SYSTEM_PATHS.split(), *zoneinfo.TZPATH])
    return sorted({path.resolve() for path in paths if path.exists()})


def restrict_file_access(readable_paths: list[Path], writable_directory: Path) -> None:
    file_access = AccessFs.READ_FILE | AccessFs.EXECUTE
    ruleset = Landlock(strict=False)
    for path in readable_paths:
        access = file_access | AccessFs.READ_DIR if path.is_dir() else file_access
        ruleset.add_path_rule(path, access=access)
    ruleset.allow_read_write(writable_directory)
    ruleset.add_path_rule(writable_directory, access=AccessFs.REFER)
    ruleset.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    ruleset.apply()


def restrict_syscalls() -> None:
    syscall_filter, deny = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    for names, action in ((DENIED_SYSCALLS, deny), (IGNORED_SYSCALLS, seccomp.ERRNO(0))):
        for name in names.split():
            if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) != -1:
                syscall_filter.add_rule(action, number)
    # asyncio needs a stream pair. A datagram pair could also write to a named socket.
    for socket_type in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        has_type = seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_TYPE_MASK, socket_type)
        syscall_filter.add_rule(deny, "socketpair", has_type)
    is_other_process = seccomp.Arg(0, seccomp.NE, 0)
    syscall_filter.add_rule(deny, "prlimit64", is_other_process)
    syscall_filter.load()


def drop_privileges() -> None:
    """Stop root, as in a container, from raising its limits. It keeps CAP_DAC_OVERRIDE."""
    mask = CAP_DAC_OVERRIDE_MASK if os.geteuid() == 0 else 0
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    capability_sets = (ctypes.c_uint32 * 6)(mask, mask)
    capset = ctypes.CDLL(None, use_errno=True).capset
    if capset(header, capability_sets) and capset(header, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "Privileges could not be dropped")


def confine_process(readable_paths: list[Path], writable_directory: Path) -> None:
    """Irreversibly restrict this process and its children to these paths, with no network."""
    restrict_file_access(readable_paths, writable_directory)
    drop_privileges()
    restrict_syscalls()
    remove_unreadable_paths()


def switch_user(user_id: int, home_directory: Path) -> None:
    """Give `home_directory` to the user and group `user_id`, and irreversibly become that user."""
    for path in (home_directory, *home_directory.rglob("*")):
        os.chown(path, user_id, user_id)
    os.setgroups([])
    os.setgid(user_id)
    os.setuid(user_id)


def confine_without_landlock() -> None:
    """Deny the network if seccomp works here. File access is left to the user's permissions."""
    with contextlib.suppress(Exception):  # pyseccomp raises several types without libseccomp.
        restrict_syscalls()
    remove_unreadable_paths()


def is_readable(path: str) -> bool:
    try:
        os.close(os.open(path or ".", os.O_RDONLY))  # os.access ignores Landlock.
    except OSError:
        return False
    return True


def remove_unreadable_paths() -> None:
    """Remove what confinement made unreadable from the import path and the font list."""
    # Formatting a ModuleNotFoundError lists every entry of sys.path.
    sys.path[:] = filter(is_readable, sys.path)
    fontManager.ttflist = [font for font in fontManager.ttflist if is_readable(font.fname)]


def limit_resources(limits: Limits) -> None:
    if sys.platform != "linux":
        return
    used_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    values_by_resource = {
        resource.RLIMIT_AS: used_bytes + limits.memory_megabytes * MB + MEMORY_RESERVE_BYTES,
        resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
        resource.RLIMIT_CPU: 2 * limits.notebook_timeout_seconds + 60,  # if the grader is killed
        resource.RLIMIT_CORE: 0,
    }
    for resource_id, value in values_by_resource.items():
        hard_limit = resource.getrlimit(resource_id)[1]
        limit = int(value if hard_limit == resource.RLIM_INFINITY else min(value, hard_limit))
        resource.setrlimit(resource_id, (limit, limit))
    hard_limit = resource.getrlimit(resource.RLIMIT_AS)[1]
    soft_limit = max(hard_limit - MEMORY_RESERVE_BYTES, used_bytes)
    resource.setrlimit(resource.RLIMIT_AS, (soft_limit, hard_limit))


def release_memory_reserve() -> None:
    """Raise the soft limit: a cell that ran out of memory still holds it, and tests need some."""
    if sys.platform == "linux":
        hard_limit = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (hard_limit, hard_limit))
