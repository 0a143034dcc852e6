//! Runs Z3, and reads its replies as SMT-LIB 2.6 defines them: S-expressions, with line breaks anywhere.

use std::io::{ErrorKind, Read, Write};
use std::iter::Peekable;
use std::process::{Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use logos::Logos;

use crate::budget::{Budget, Stop};
use crate::number::Rational;

/// The time that Z3 gets for one sentence.
const SECONDS: u64 = 60;
/// The decimal places to which an irrational value is rounded.
const DIGITS: usize = 40;
/// The deepest nesting that is read, which is deeper than any number that Z3 prints.
const MAX_DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Satisfiability {
    Unsatisfiable,
    /// A value for each name. Unless they are `exact`, some are irrational and have been rounded.
    Satisfiable {
        values: Vec<Rational>,
        exact: bool,
    },
    /// Z3 gave no verdict. The reason is worded to follow a semicolon.
    Unknown(String),
}

/// Whether the real variables `names` have values with which the commands of `sentence` hold.
pub fn solve(sentence: &str, names: &[String], budget: &Budget) -> Result<Satisfiability, Stop> {
    let ask = format!("(get-value ({}))", names.join(" "));
    // Every question is put in advance. Those that do not fit the verdict get an error, which comes after it.
    let script = format!(
        "(set-logic QF_NRA)\n{sentence}(check-sat)\n(get-info :reason-unknown)\n{ask}\n\
         (set-option :pp.decimal true)\n(set-option :pp.decimal_precision {DIGITS})\n{ask}\n"
    );
    Ok(match run(script, budget)? {
        Ok(output) => answer(&output.reply, names).unwrap_or_else(|| Satisfiability::Unknown(output.failure())),
        Err(why) => Satisfiability::Unknown(why),
    })
}

fn out_of_time() -> String {
    format!("Z3 gave no answer within {SECONDS} s")
}

struct Z3Output {
    reply: String,
    complaints: String,
    status: ExitStatus,
}

impl Z3Output {
    /// Says why it holds no answer.
    fn failure(&self) -> String {
        let what = match (self.status.success(), self.reply.trim().is_empty()) {
            (false, _) => format!("Z3 failed ({})", self.status),
            (true, true) => "Z3 ended without a reply".into(),
            (true, false) => "Z3's reply could not be read".into(),
        };
        let said = [&self.complaints, &self.reply].into_iter().find(|text| !text.trim().is_empty());
        said.map_or(what.clone(), |said| format!("{what}: {}", excerpt(said)))
    }
}

/// The start of another program's text, on one line.
fn excerpt(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().take(200).collect()
}

/// Runs Z3 on `script`. The inner error says why it could not be started or did not end in time.
fn run(script: String, budget: &Budget) -> Result<Result<Z3Output, String>, Stop> {
    let mut command = Command::new("z3");
    command.args(["-in", &format!("-T:{SECONDS}")]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(Err("Z3 would help: put `z3` on the PATH".into()));
        }
        Err(error) => return Ok(Err(format!("`z3` could not be started: {error}"))),
    };
    // Nothing waits for these threads after a stop: if `z3` is a script, what it started may keep the pipes open.
    let mut input = child.stdin.take().expect("a pipe");
    thread::spawn(move || input.write_all(script.as_bytes()));
    let readers = [read_all(child.stdout.take().expect("a pipe")), read_all(child.stderr.take().expect("a pipe"))];
    let limited = budget.within(Some(Duration::from_secs(SECONDS + 5)));
    while limited.check().is_ok() {
        if let Ok(Some(status)) = child.try_wait()
            && readers.iter().all(JoinHandle::is_finished)
        {
            let [reply, complaints] = readers.map(|reader| reader.join().unwrap_or_default());
            return Ok(Ok(Z3Output { reply, complaints, status }));
        }
        thread::sleep(Duration::from_millis(2));
    }
    // This fails only if it has ended already.
    let _ = child.kill().and_then(|()| child.wait());
    budget.check().map(|()| Err(out_of_time()))
}

fn read_all(mut pipe: impl Read + Send + 'static) -> JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        // What came before a failure is all that there is to read.
        let _ = pipe.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"\s+", skip(r";[^\n]*", allow_greedy = true))]
enum SmtToken<'a> {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r#"[^\s()";|]+"#)]
    #[regex(r#""([^"]|"")*"|\|[^|]*\|"#, |lexer| &lexer.slice()[1..lexer.slice().len() - 1])]
    Atom(&'a str),
}

enum SExpression<'a> {
    Atom(&'a str),
    List(Vec<SExpression<'a>>),
}

impl<'a> SExpression<'a> {
    fn read(tokens: &mut Peekable<impl Iterator<Item = SmtToken<'a>>>, depth: usize) -> Option<Self> {
        match tokens.next()? {
            SmtToken::Atom(text) => Some(SExpression::Atom(text)),
            SmtToken::Open if depth < MAX_DEPTH => {
                let mut items = Vec::new();
                while tokens.next_if_eq(&SmtToken::Close).is_none() {
                    items.push(SExpression::read(tokens, depth + 1)?);
                }
                Some(SExpression::List(items))
            }
            _ => None,
        }
    }

    fn items(&self) -> &[Self] {
        if let SExpression::List(items) = self { items } else { &[] }
    }

    /// The rational that it denotes; `None` for an algebraic number, `(root-obj …)`. As a decimal, Z3 truncates such a
    /// number and marks it with `?`.
    fn number(&self) -> Option<Rational> {
        match (self, self.items()) {
            (SExpression::Atom(text), _) => {
                let text = text.trim_end_matches('?');
                let (whole, places) = text.split_once('.').unwrap_or((text, ""));
                let digits = Some(format!("{whole}{places}")).filter(|all| all.bytes().all(|b| b.is_ascii_digit()))?;
                format!("{digits}/1{}", "0".repeat(places.len())).parse().ok().filter(|_| !digits.is_empty())
            }
            (_, [SExpression::Atom("-"), size]) => Some(-size.number()?),
            (_, [SExpression::Atom("/"), above, below]) => {
                Some(above.number()? / below.number().filter(|n| !n.is_zero())?)
            }
            _ => None,
        }
    }

    /// The value of `name` in a reply to `get-value`.
    fn value_of(&self, name: &str) -> Option<&Self> {
        self.items().iter().find_map(|pair| match pair.items() {
            [SExpression::Atom(own), value] if *own == name => Some(value),
            _ => None,
        })
    }
}

/// Reads Z3's `reply` to the script of [`solve`]. `None` if it cannot be understood.
fn answer(reply: &str, names: &[String]) -> Option<Satisfiability> {
    let mut tokens = SmtToken::lexer(reply).map_while(Result::ok).peekable();
    let terms = std::iter::from_fn(|| SExpression::read(&mut tokens, 0));
    let terms: Vec<SExpression> =
        terms.filter(|term| !matches!(term, SExpression::Atom("success" | "unsupported"))).collect();
    let attribute = |key: &str| {
        terms.iter().find_map(|term| match term.items() {
            [SExpression::Atom(own), SExpression::Atom(text)] if *own == key && !text.is_empty() => Some(excerpt(text)),
            [SExpression::Atom(own), SExpression::List(words)] if *own == key => match words.first() {
                Some(SExpression::Atom(text)) => Some(excerpt(text)),
                _ => None,
            },
            _ => None,
        })
    };
    let is_late = terms.iter().any(|term| matches!(term, SExpression::Atom("timeout")));
    let trouble = || match attribute("error") {
        _ if is_late => Some(Satisfiability::Unknown(out_of_time())),
        error => Some(Satisfiability::Unknown(format!("Z3 reported an error: {}", error?))),
    };
    match terms.first()? {
        SExpression::Atom("unsat") => Some(Satisfiability::Unsatisfiable),
        SExpression::Atom("unknown") => {
            let reason = attribute(":reason-unknown").map(|reason| format!(" ({reason})")).unwrap_or_default();
            Some(Satisfiability::Unknown(format!("Z3 could not decide it{reason}")))
        }
        SExpression::Atom("sat") => {
            // The first model is exact, and the second in decimals.
            let value = |name: &String| {
                let given = terms.iter().filter_map(|term| term.value_of(name));
                given.enumerate().find_map(|(index, value)| Some((value.number()?, index == 0)))
            };
            let Some((values, exact)) = names.iter().map(value).collect::<Option<(Vec<_>, Vec<bool>)>>() else {
                return trouble();
            };
            Some(Satisfiability::Satisfiable { values, exact: !exact.contains(&false) })
        }
        // After an error, a verdict may be about another sentence than ours.
        _ => trouble(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: &str) -> Option<Satisfiability> {
        answer(reply, &["p".into(), "q".into()])
    }

    fn model(values: [&str; 2], exact: bool) -> Option<Satisfiability> {
        Some(Satisfiability::Satisfiable { values: values.map(|value| value.parse().unwrap()).into(), exact })
    }

    #[test]
    fn every_form_of_number_is_read() {
        let long = "100000000000000000000000000000000000000000000000000000000000000000000007";
        let broken = format!("sat\r\n(:reason-unknown \"\")\n((p (/ 1.0\n   {long}.0))\n (q 4.0))");
        assert_eq!(read(&broken), model([&format!("1/{long}"), "4"], true));
        assert_eq!(read("success ; fine\nsat ((q (- (/ 1 3))) (|p| 0.250))"), model(["1/4", "-1/3"], true));
        assert_eq!(read("sat ((p (/ (- 1) 3)) (q 010))"), model(["-1/3", "10"], true));
        let algebraic = "sat ((p (root-obj (+ (^ x 2) (- 2)) 1)) (q (/ 1.0 3.0))) ((p (- 1.41?)) (q 0.33?))";
        assert_eq!(read(algebraic), model(["-141/100", "1/3"], false));
    }

    #[test]
    fn a_reply_without_a_model_gives_its_own_reason() {
        let unknown = |why: &str| Some(Satisfiability::Unknown(why.into()));
        assert_eq!(read("unsat\n(error \"model is not available\")"), Some(Satisfiability::Unsatisfiable));
        assert_eq!(read("(error \"line 3: no (\n here\")\nunsat"), unknown("Z3 reported an error: line 3: no ( here"));
        assert_eq!(read("sat (error \"out of memory\")"), unknown("Z3 reported an error: out of memory"));
        assert_eq!(read("unknown (:reason-unknown memout) (error \"no\")"), unknown("Z3 could not decide it (memout)"));
        assert_eq!(read("unknown"), unknown("Z3 could not decide it"));
        assert_eq!(read("timeout\n"), unknown(&out_of_time()));
        for broken in ["", "sat", "sat ((p (/ 1.0", "sat ((p (/ 1 0)) (q 1))", "sat ((p .) (q 1))", ")", "unsatisfied"]
        {
            assert_eq!(read(broken), None, "{broken}");
        }
        assert_eq!(read(&"(".repeat(100_000)), None);
    }
}
