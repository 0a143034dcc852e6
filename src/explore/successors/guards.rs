//! Finds the enabled commands of a state without evaluating every guard.
//!
//! Most conjuncts of a guard test one variable. For a variable with few values, a table gives for each value the bit
//! set of the commands that it allows; the intersection of these sets leaves few candidates. A command that needs one
//! particular value of a variable with many values is found by that value in a hash map.

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::explore::code::{Code, evaluation_error, variables_read};
use crate::program::{Expr, Model, Op};

/// A variable with more values than this gets no table.
const MAX_TABLED_VALUES: u32 = 256;

pub type CommandId = u32;

/// The commands that each value of one variable allows.
struct ValueTable {
    variable: usize,
    low: i32,
    /// One bit set for each value from `low` up, each as long as `GuardIndex::candidates`.
    allowed: Vec<u64>,
}

pub struct GuardIndex<'m> {
    /// The command that each bit of a bit set stands for.
    tabled: Vec<CommandId>,
    tables: Vec<ValueTable>,
    /// The bit set of all commands in `tabled`.
    all_tabled: Vec<u64>,
    /// Scratch space: the commands that the tables allow in the current state.
    candidates: Vec<u64>,
    /// The other commands: for some variables, the commands that require each value.
    by_value: Vec<(usize, FxHashMap<i32, Vec<CommandId>>)>,
    /// For each command, the conjuncts of its guard that no table decides.
    residual: Vec<Vec<(Code, &'m Expr)>>,
}

impl<'m> GuardIndex<'m> {
    pub fn new(model: &'m Model, ranges: &[(i32, i32)]) -> Self {
        let variables = &model.variables;
        let is_narrow = |place: usize| ranges[place].1.abs_diff(ranges[place].0) < MAX_TABLED_VALUES;
        let compile = |conjunct: &'m Expr| (Code::new(conjunct, variables.len()), conjunct);
        let mut residual: Vec<Vec<_>> = model
            .commands
            .iter()
            .map(|command| command.guard.chain_of(Op::And).into_iter().map(compile).collect())
            .collect();
        let (mut tabled, mut by_value) = (Vec::new(), vec![FxHashMap::<i32, Vec<_>>::default(); variables.len()]);
        // For each variable, the conjuncts that read nothing else, each as its command's bit and its position in the
        // guard.
        let mut tests = vec![Vec::new(); variables.len()];
        for (command, guard) in (0..).zip(&residual) {
            let required = guard.iter().find_map(|(code, _)| match *code {
                Code::Within { place, low, high } if low == high && !is_narrow(place) => Some((place, low)),
                _ => None,
            });
            if let Some((variable, value)) = required {
                by_value[variable].entry(value).or_default().push(command);
                continue;
            }
            for (position, (_, conjunct)) in guard.iter().enumerate() {
                if let [variable] = variables_read([*conjunct], variables.len())[..] {
                    tests[variable].push((tabled.len(), position));
                }
            }
            tabled.push(command);
        }
        let all_tabled: Vec<u64> = tabled.chunks(64).map(|chunk| u64::MAX >> (64 - chunk.len())).collect();
        let (mut tables, mut values) = (Vec::new(), vec![0; variables.len()]);
        for (variable, tests) in tests.iter().enumerate() {
            if !is_narrow(variable) || tests.len() <= all_tabled.len() / 4 {
                continue;
            }
            let range = ranges[variable].0..=ranges[variable].1;
            let mut allowed = all_tabled.repeat(range.clone().count());
            for &(bit, position) in tests {
                let code = &mut residual[tabled[bit] as usize][position].0;
                let mut can_fail = false;
                for (value, row) in range.clone().zip(allowed.chunks_mut(all_tabled.len())) {
                    values[variable] = value;
                    let result = code.run(&values);
                    row[bit / 64] &= !(u64::from(result == Some(0)) << (bit % 64));
                    can_fail |= result.is_none();
                }
                if !can_fail {
                    *code = Code::Constant(1);
                }
            }
            tables.push(ValueTable { variable, low: *range.start(), allowed });
        }
        residual.iter_mut().for_each(|guard| guard.retain(|(code, _)| !matches!(code, Code::Constant(1))));
        let by_value = by_value.into_iter().enumerate().filter(|(_, commands)| !commands.is_empty()).collect();
        GuardIndex { tabled, tables, candidates: all_tabled.clone(), all_tabled, by_value, residual }
    }

    /// Sets `enabled` to the commands whose guards hold for `values`, in ascending order.
    pub fn enabled(&mut self, values: &[i32], enabled: &mut Vec<CommandId>) -> Result<(), Diagnostic> {
        enabled.clear();
        let words = self.all_tabled.len();
        self.candidates.copy_from_slice(&self.all_tabled);
        for table in &self.tables {
            let row = &table.allowed[(values[table.variable] - table.low) as usize * words..][..words];
            self.candidates.iter_mut().zip(row).for_each(|(candidates, allowed)| *candidates &= allowed);
        }
        for (word, mut bits) in self.candidates.iter().copied().enumerate() {
            while bits != 0 {
                self.test(self.tabled[word * 64 + bits.trailing_zeros() as usize], values, enabled)?;
                bits &= bits - 1;
            }
        }
        for (variable, commands) in &self.by_value {
            for &command in commands.get(&values[*variable]).into_iter().flatten() {
                self.test(command, values, enabled)?;
            }
        }
        if !self.by_value.is_empty() {
            enabled.sort_unstable();
        }
        Ok(())
    }

    /// Adds `command` to `enabled` if the rest of its guard holds.
    #[inline]
    fn test(&self, command: CommandId, values: &[i32], enabled: &mut Vec<CommandId>) -> Result<(), Diagnostic> {
        for (code, conjunct) in &self.residual[command as usize] {
            match code.run(values) {
                Some(0) => return Ok(()),
                Some(_) => {}
                None => return Err(evaluation_error(conjunct, values)),
            }
        }
        enabled.push(command);
        Ok(())
    }
}
