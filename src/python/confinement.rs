//! The rules of Landlock and seccomp, for the grader.

use std::ffi::{CString, OsString};
use std::fmt::Display;
use std::os::fd::{IntoRawFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::confinement::{calls, files, spawn};

/// Return the newest ABI of Landlock that both the kernel and suavez know, or 0 for none.
#[pyfunction]
pub fn landlock_version() -> i32 {
    files::version()
}

/// Return the descriptor of a ruleset that allows just that at and below those paths.
#[pyfunction]
#[pyo3(signature = (version, *, list, read, rewrite, own))]
pub fn landlock_ruleset(
    version: i32,
    list: Vec<PathBuf>,
    read: Vec<PathBuf>,
    rewrite: Vec<PathBuf>,
    own: Vec<PathBuf>,
) -> PyResult<RawFd> {
    let rights = files::Rights { list, read, rewrite, own };
    let ruleset = files::ruleset(version, &rights).map_err(os_error)?;
    ruleset.map(IntoRawFd::into_raw_fd).ok_or_else(|| os_error("Landlock is off"))
}

/// Return the seccomp programs for a launcher, which its jobs inherit.
#[pyfunction]
pub fn launcher_filters(version: i32) -> PyResult<[Vec<u8>; 2]> {
    calls::launcher_filters(version).map_err(os_error)
}

/// Return the seccomp program for a job whose first process has that id.
#[pyfunction]
pub fn job_filter(version: i32, process: i32) -> PyResult<Vec<u8>> {
    calls::job_filter(version, process).map_err(os_error)
}

/// Start a program under the ruleset and the filter, and return the id of its process.
#[pyfunction]
#[pyo3(signature = (file, arguments, environment, streams, limits, *, rules))]
pub fn spawn_confined(
    file: OsString,
    arguments: Vec<OsString>,
    environment: Vec<OsString>,
    streams: Vec<RawFd>,
    limits: Vec<(i32, i64, i64)>,
    rules: (RawFd, Vec<u8>, u32),
) -> PyResult<i32> {
    let c_string = |text: OsString| CString::new(text.into_vec());
    let (ruleset, filter, any_process) = rules;
    let job = spawn::Job {
        file: c_string(file)?,
        arguments: arguments.into_iter().map(c_string).collect::<Result<_, _>>()?,
        environment: environment.into_iter().map(c_string).collect::<Result<_, _>>()?,
        streams,
        limits,
        ruleset,
        filter,
        any_process,
    };
    Ok(spawn::spawn(&job)?)
}

fn os_error(error: impl Display) -> PyErr {
    PyOSError::new_err(error.to_string())
}
