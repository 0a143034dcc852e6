//! Translates PRISM's options, which have one dash, before clap parses the command line.

use std::ffi::OsString;

/// Each option of PRISM that has a meaning here, with nsg's name for it.
const PRISM_FLAGS: [(&str, &str); 13] = [
    ("-pf", "--property"),
    ("-pctl", "--property"),
    ("-csl", "--property"),
    ("-prop", "--only"),
    ("-property", "--only"),
    ("-const", "--const"),
    ("-exact", "--exact"),
    ("-test", "--test"),
    ("-testall", "--test"),
    ("-epsilon", "--precision"),
    ("-timeout", "--timeout"),
    ("-help", "--help"),
    ("-version", "--version"),
];

/// `arguments` with PRISM's options in nsg's spelling. The text of a property and all that follows `--` are left as
/// they are, since they may start with a dash without being options.
pub fn respelled(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut all, mut has_options) = (Vec::<OsString>::new(), true);
    for argument in arguments {
        let is_option = has_options && !all.last().is_some_and(|last| last == "-p" || last == "--property");
        has_options &= !(is_option && argument == "--");
        let own = PRISM_FLAGS.iter().find(|(flag, _)| is_option && argument == *flag);
        all.push(own.map_or(argument, |(_, own)| own.into()));
    }
    all
}
