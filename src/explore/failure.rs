//! Why work on a state space gave no result: the model is in error, or the budget ran out.

use crate::budget::Stop;
use crate::diagnostic::Diagnostic;

#[derive(Debug)]
pub enum Failure {
    Error(Diagnostic),
    /// The budget ran out, or a limit on the size of the model was reached.
    Stopped(Stop),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Failure::Stopped(stop)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Failure::Error(error)
    }
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Error(error) => error,
            Failure::Stopped(stop) => Diagnostic::error(stop.to_string()),
        }
    }
}
