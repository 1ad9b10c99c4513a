//! Starting a confined program as quickly as `posix_spawn` starts any other.
//!
//! A job must take on its rules between its birth and its `exec`, where `posix_spawn` runs no code
//! of the caller's. A fork would allow that, but takes longer than a small program runs.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io::{Error, Result};
use std::os::fd::RawFd;
use std::{mem, ptr};

use landlock::AccessFs;

const STACK_BYTES: usize = 1 << 16;
const RULE_PATH_BENEATH: c_int = 1;
const CANNOT_START: c_int = 127;

pub struct Job {
    pub file: CString,
    pub arguments: Vec<CString>,
    /// Each is `NAME=VALUE`.
    pub environment: Vec<CString>,
    /// They become its descriptors from 0 on.
    pub streams: Vec<RawFd>,
    /// Each resource with its soft and its hard limit.
    pub limits: Vec<(c_int, i64, i64)>,
    pub ruleset: RawFd,
    /// The instructions of its seccomp filter, in which `any_process` stands for its own id.
    pub filter: Vec<u8>,
    pub any_process: u32,
}

/// All that the child needs, made beforehand since it must not allocate.
struct Child<'a> {
    job: &'a Job,
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    filter: Vec<libc::sock_filter>,
    failure: Option<Error>,
}

#[repr(C, packed)]
struct PathBeneath {
    rights: u64,
    folder: RawFd,
}

/// Gives the id of the job's first process, which leads a session of its own.
///
/// The caller must have no signal handler, since one would run in the child on shared memory.
pub fn spawn(job: &Job) -> Result<libc::pid_t> {
    let mut child = Child {
        job,
        arguments: pointers(&job.arguments),
        environment: pointers(&job.environment),
        filter: job.filter.as_chunks().0.iter().map(instruction).collect(),
        failure: None,
    };
    let mut stack = Vec::<u128>::with_capacity(STACK_BYTES / size_of::<u128>());
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: this thread sleeps until the child has called `exec` or ended, so the stack and
    // `child` outlive its use of them, and nothing else touches them meanwhile.
    let process = unsafe { libc::clone(run, top.cast(), flags, (&raw mut child).cast()) };
    checked(process)?;
    let Some(failure) = child.failure else { return Ok(process) };
    // SAFETY: a null pointer asks for no status.
    unsafe { libc::waitpid(process, ptr::null_mut(), 0) };
    Err(failure)
}

extern "C" fn run(child: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its `Child`, and does not use it until this process is done with it.
    let child = unsafe { &mut *child.cast::<Child>() };
    child.failure = child.become_the_job().err();
    CANNOT_START
}

impl Child<'_> {
    /// It returns only if a step fails. `confine_job` in confining.py takes the same steps.
    fn become_the_job(&mut self) -> Result<()> {
        let job = self.job;
        // SAFETY: these are bare system calls, which neither allocate nor lock. Each pointer is to
        // a value that outlives its call, and the lists for `execve` end in a null.
        unsafe {
            let process = checked(libc::setsid())?;
            let folder = checked(libc::open(c"/proc/self".as_ptr(), libc::O_PATH))?;
            let rights = (AccessFs::ReadFile | AccessFs::ReadDir).bits();
            let rule = PathBeneath { rights, folder };
            let add_rule = libc::SYS_landlock_add_rule;
            checked(libc::syscall(add_rule, job.ruleset, RULE_PATH_BENEATH, &raw const rule, 0))?;
            libc::close(folder);
            checked(libc::syscall(libc::SYS_landlock_restrict_self, job.ruleset, 0))?;
            libc::close(job.ruleset);

            for instruction in &mut self.filter {
                if instruction.k == job.any_process {
                    instruction.k = process.cast_unsigned();
                }
            }
            let len = self.filter.len() as u16;
            let filter = libc::sock_fprog { len, filter: self.filter.as_mut_ptr() };
            let mode = libc::c_ulong::from(libc::SECCOMP_MODE_FILTER);
            checked(libc::prctl(libc::PR_SET_SECCOMP, mode, &raw const filter))?;

            for (number, &stream) in (0..).zip(&job.streams) {
                checked(libc::dup2(stream, number))?;
            }
            for &(resource, soft, hard) in &job.limits {
                let limit =
                    libc::rlimit { rlim_cur: soft.cast_unsigned(), rlim_max: hard.cast_unsigned() };
                checked(libc::setrlimit(resource as _, &limit))?;
            }
            // Python ignores these two, and the launcher blocks another.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::signal(libc::SIGXFSZ, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_SETMASK, &mem::zeroed(), ptr::null_mut());
            libc::execve(job.file.as_ptr(), self.arguments.as_ptr(), self.environment.as_ptr());
        }
        Err(Error::last_os_error())
    }
}

fn pointers(texts: &[CString]) -> Vec<*const c_char> {
    texts.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect()
}

fn instruction(&[low, high, jt, jf, k @ ..]: &[u8; 8]) -> libc::sock_filter {
    libc::sock_filter { code: u16::from_ne_bytes([low, high]), jt, jf, k: u32::from_ne_bytes(k) }
}

fn checked<T: Into<i64> + Copy>(result: T) -> Result<T> {
    if result.into() < 0 { Err(Error::last_os_error()) } else { Ok(result) }
}
