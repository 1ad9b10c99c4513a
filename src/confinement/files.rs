//! Which files a confined program may use, as a Landlock ruleset.

use std::os::fd::OwnedFd;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use super::GUARDS_SIGNALS;

/// Each right holds at and below its paths. A path that cannot be opened is passed over.
pub struct Rights {
    /// Folders whose names may be listed.
    pub list: Vec<PathBuf>,
    /// What may be listed, read and run.
    pub read: Vec<PathBuf>,
    /// Files that may be read and written, but neither made nor deleted.
    pub rewrite: Vec<PathBuf>,
    /// Folders in which anything may be done.
    pub own: Vec<PathBuf>,
}

/// The newest ABI that both the kernel and this module know, or 0 if Landlock is off.
pub fn version() -> i32 {
    (1..=GUARDS_SIGNALS).rev().find(|&version| denying_all(version).is_ok()).unwrap_or(0)
}

/// A ruleset that denies all else that this ABI can deny.
pub fn ruleset(version: i32, rights: &Rights) -> Result<Option<OwnedFd>, RulesetError> {
    let abi = ABI::from(version);
    let all = AccessFs::from_all(abi);
    let rewriting = all & (AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate);
    let ruleset = denying_all(version)?
        .add_rules(path_beneath_rules(&rights.list, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&rights.read, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(&rights.rewrite, rewriting))?
        .add_rules(path_beneath_rules(&rights.own, all))?;
    Ok(ruleset.into())
}

/// Fails if the kernel lacks anything of that ABI, where the crate would do without it.
fn denying_all(version: i32) -> Result<RulesetCreated, RulesetError> {
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::from(version)))?;
    if version >= GUARDS_SIGNALS {
        ruleset = ruleset.scope(Scope::Signal)?;
    }
    ruleset.create()
}
