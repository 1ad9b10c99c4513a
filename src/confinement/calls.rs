//! Which system calls a confined program may make, as seccomp filters.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::{GUARDS_SIGNALS, GUARDS_TRUNCATION};

type Result<T> = std::result::Result<T, BackendError>;
/// A call matches if any of its rules does, or if it has none.
type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

/// These touch only the caller, what it starts, and the files that Landlock lets it open.
#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_mlock, SYS_munlock, SYS_membarrier, SYS_memfd_create, SYS_get_mempolicy, SYS_mbind,
    // Descriptors.
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_pwritev, SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2,
    SYS_splice, SYS_copy_file_range, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock,
    SYS_eventfd2, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    // The two ends of a `socketpair`.
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
    // Files.
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask, SYS_mkdirat,
    SYS_mknodat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_getxattr,
    SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    // Processes and threads.
    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex,
    SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_prctl, SYS_personality, SYS_getpid,
    SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getrusage, SYS_times, SYS_getpriority,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getcpu, SYS_pidfd_open,
    // Rights, which it can only give up.
    SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups,
    SYS_setuid, SYS_setgid, SYS_setresuid, SYS_setresgid, SYS_capget, SYS_landlock_add_rule,
    SYS_landlock_restrict_self,
    // Its own signals.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall,
    // Time, and facts about the machine.
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime,
    SYS_timerfd_gettime, SYS_uname, SYS_sysinfo, SYS_getrandom,
];

/// The older forms of those calls.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const HARMLESS_HERE: &[c_long] = &[
    SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir,
    SYS_mknod, SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_dup2, SYS_pipe,
    SYS_sendfile, SYS_fadvise64, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_fork,
    SYS_vfork, SYS_getpgrp, SYS_getrlimit, SYS_setrlimit, SYS_arch_prctl, SYS_pause, SYS_alarm,
    SYS_time,
];
/// `renameat`, `sendfile`, `getrlimit`, `setrlimit` and `fadvise64`. `libc` lacks some of the names.
#[cfg(target_arch = "aarch64")]
const HARMLESS_HERE: &[c_long] = &[38, 71, 163, 164, 223];

/// Landlock lets these change any file that the user owns. Tools call them on their own files and
/// stop if they fail, so they succeed and do nothing.
#[rustfmt::skip]
const IGNORED: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_setxattr, SYS_lsetxattr,
    SYS_fsetxattr,
];
#[cfg(target_arch = "x86_64")]
const IGNORED_HERE: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(target_arch = "aarch64")]
const IGNORED_HERE: &[c_long] = &[];

/// Each takes the id of the process to signal first.
const SIGNALLING: &[c_long] = &[SYS_kill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
const REGROUPING: &[c_long] = &[SYS_setsid, SYS_setpgid];
/// Each takes 0 first to mean the caller.
const ADJUSTING: &[c_long] = &[SYS_prlimit64, SYS_sched_setaffinity];
const SOCKET_KIND_MASK: u64 = 0xf;

/// The filters of a launcher, which its jobs inherit. A call that is not listed seems not to exist.
pub fn launcher_filters(version: i32) -> Result<[Vec<u8>; 2]> {
    let lists = [HARMLESS, HARMLESS_HERE, IGNORED, IGNORED_HERE, SIGNALLING, REGROUPING];
    let mut allowed = always(&lists.concat());
    allowed.extend(allowed_in_part()?);
    if version >= GUARDS_TRUNCATION {
        allowed.extend(always(&[SYS_truncate]));
    }
    let ignored = always(&[IGNORED, IGNORED_HERE].concat());
    Ok([
        compiled(allowed, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?,
        compiled(ignored, SeccompAction::Errno(0), SeccompAction::Allow)?,
    ])
}

/// The filter that takes from a job what only its launcher needs.
///
/// The job stays in the group of its first `process`, so that one signal ends all of it.
pub fn job_filter(version: i32, process: i32) -> Result<Vec<u8>> {
    let mut refused = always(REGROUPING);
    if version < GUARDS_SIGNALS {
        for &call in SIGNALLING {
            refused.insert(call, vec![rule(&[(0, Ne, process), (0, Ne, 0)])?]);
        }
    }
    compiled(refused, SeccompAction::Errno(EPERM as u32), SeccompAction::Allow)
}

fn allowed_in_part() -> Result<Calls> {
    let mut calls = Calls::new();
    for &call in ADJUSTING {
        calls.insert(call, vec![rule(&[(0, Eq, 0)])?]);
    }
    calls.insert(SYS_setpriority, vec![rule(&[(0, Eq, PRIO_PROCESS as i32), (1, Eq, 0)])?]);
    // A user namespace would give it capabilities again.
    calls.insert(SYS_clone, vec![rule(&[(0, MaskedEq(CLONE_NEWUSER as u64), 0)])?]);
    // The other modes take space on the disk beyond the limit on a file's size.
    calls.insert(SYS_fallocate, vec![rule(&[(1, Eq, 0)])?]);
    calls.insert(SYS_openat, opening(2)?);
    #[cfg(target_arch = "x86_64")]
    calls.insert(SYS_open, opening(1)?);

    // A pair of datagram sockets could send to any address.
    let connected = [SOCK_STREAM, SOCK_SEQPACKET]
        .map(|kind| rule(&[(0, Eq, AF_UNIX), (1, MaskedEq(SOCKET_KIND_MASK), kind)]));
    calls.insert(SYS_socketpair, connected.into_iter().collect::<Result<_>>()?);

    // Other requests change a file's flags, through a descriptor that may only read.
    let requests = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX]
        .map(|request| rule(&[(1, Eq, request as i32)]));
    calls.insert(SYS_ioctl, requests.into_iter().collect::<Result<_>>()?);

    // These have the kernel signal another process, or hold up one that opens the file.
    const F_SETOWN_EX: c_int = 15;
    let commands = [F_SETOWN, F_SETOWN_EX, F_SETLEASE].map(|command| (1, Ne, command));
    calls.insert(SYS_fcntl, vec![rule(&commands)?]);
    Ok(calls)
}

/// Opening a file to read it can truncate it too, which the first two ABIs of Landlock allow.
fn opening(flags: u8) -> Result<Vec<SeccompRule>> {
    Ok(vec![
        rule(&[(flags, MaskedEq(O_TRUNC as u64), 0)])?,
        rule(&[(flags, MaskedEq(O_ACCMODE as u64), O_WRONLY)])?,
        rule(&[(flags, MaskedEq(O_ACCMODE as u64), O_RDWR)])?,
    ])
}

fn always(calls: &[c_long]) -> Calls {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

/// It matches if all its conditions hold, each on the low 32 bits of the argument at that place.
fn rule(conditions: &[(u8, SeccompCmpOp, i32)]) -> Result<SeccompRule> {
    let conditions = conditions.iter().map(|(place, operator, value)| {
        let value = u64::from(value.cast_unsigned());
        SeccompCondition::new(*place, SeccompCmpArgLen::Dword, operator.clone(), value)
    });
    SeccompRule::new(conditions.collect::<Result<_>>()?)
}

/// The filter's instructions, laid out as the kernel takes them.
fn compiled(calls: Calls, on_match: SeccompAction, otherwise: SeccompAction) -> Result<Vec<u8>> {
    let filter = SeccompFilter::new(calls, otherwise, on_match, ARCH.try_into()?)?;
    let mut bytes = Vec::new();
    for instruction in BpfProgram::try_from(filter)? {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    Ok(bytes)
}
