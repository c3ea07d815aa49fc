//! What differs between versions of Codex.

use semver::Version;

/// The oldest Codex that the tests have shown to stay read-only. 0.145 hides a profile's MCP
/// servers from its list.
pub const MINIMUM_VERSION: Version = Version::new(0, 150, 1);

const NEWEST_TESTED_VERSION: Version = Version::new(0, 177, 4);
const FIRST_VERSION_THAT_MERGES: Version = Version::new(0, 177, 4);
/// What a build from source calls itself.
const SOURCE_BUILD_VERSION: Version = Version::new(0, 0, 0);

/// The version in the output of `codex --version`.
pub fn parse(output: &str) -> Option<Version> {
    let number = output
        .lines()
        .find_map(|line| line.strip_prefix("codex")?.split_whitespace().last())?;
    Version::parse(number).ok()
}

pub fn is_too_old(version: &Version) -> bool {
    *version < MINIMUM_VERSION && *version != SOURCE_BUILD_VERSION
}

/// Whether the `-c` options before a subcommand are merged with those after it.
///
/// Older versions drop the ones before if there are any after, and with them a wrapper script's
/// provider.
pub fn merges_overrides(version: &Version) -> bool {
    *version >= FIRST_VERSION_THAT_MERGES
}

/// Whether a thread that is denied any file keeps even an allowed command in the sandbox.
///
/// Codex does not promise that, so only tested versions count. Its default sandbox on Windows
/// cannot deny a read.
pub fn confines_rules(version: &Version) -> bool {
    cfg!(unix) && (MINIMUM_VERSION..=NEWEST_TESTED_VERSION).contains(version)
}
