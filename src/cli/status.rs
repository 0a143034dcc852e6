//! How a command ends.

use crate::session::LoadFailure;

/// The variants rise in precedence, so the status of a command is the greatest of those of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Answered,
    /// Something was left undecided, as by a timeout.
    Unknown,
    /// A check that the user asked for has failed, such as `--test` or `--assert`.
    Failed,
    BadInput,
}

impl Status {
    /// The exit status of the process.
    pub fn code(self) -> u8 {
        match self {
            Status::Answered => 0,
            Status::Failed => 1,
            Status::BadInput => 2,
            Status::Unknown => 3,
        }
    }
}

impl From<LoadFailure> for Status {
    fn from(failure: LoadFailure) -> Self {
        match failure {
            LoadFailure::Invalid => Status::BadInput,
            LoadFailure::Stopped(_) => Status::Unknown,
        }
    }
}
