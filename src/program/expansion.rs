//! Writes out the loops and computed names of a file, for given values of its constants.
//!
//! The result is a text, which is parsed like any other. So a family means just what the file written out in full
//! means, and each report spells its names. In an expression, a number that is not constant stays in its braces, for
//! the type checker.
//!
//! A loop may declare a constant that another range needs. The file is then expanded again with what the round before
//! has declared, until that adds nothing.

use std::borrow::Cow;
use std::mem::{replace, take};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::typing::{Binding, Compiled, Reported, Scope, misplaced_range, unequal_ranges};
use super::{Constants, Model, Type};
use crate::diagnostic::{Diagnostic, Diagnostics, Iteration, Span};
use crate::syntax::{
    Domain, Families, Form, Index, Item, ListItem, Loop, ModuleBody, ModuleMember, Name, Piece, PieceKind, SourceMap,
    Template, TemplatePlace, Tree, Variable,
};

/// How many characters the loops and ranges of one file may repeat.
const MAX_REPEATED: usize = 20_000_000;

/// How long a chain may be of ranges and names that each need a constant which the one before declares.
const MAX_ROUNDS: usize = 16;

/// `tree` with its families written out. A property file has a `model`, and sees the declarations of the `earlier`
/// files too. Errors are left in the result, as [`Form::Failed`].
pub fn expanded<'t>(tree: &'t Tree, model: Option<&Model>, earlier: &[&Tree], constants: &Constants) -> Cow<'t, Tree> {
    let Form::Folded(families) = &tree.form else { return Cow::Borrowed(tree) };
    let mut known = tree.with_items(unrepeated(tree, families).cloned().collect());
    let repeats_definitions = known.items.len() < tree.items.iter().filter_map(defined_name).count();
    for round in 1.. {
        let mut scope = Scope::of(model, earlier, constants);
        scope.trees.extend([tree, &known]);
        declare(&mut scope, &known);
        let mut expander = Expander::new(scope, tree, families);
        let is_finished = expander.write(0..tree.text.len(), &families.pieces).is_ok();
        let Expander { map, errors, warnings, has_left_braces, .. } = expander;
        let may_learn =
            is_finished && round < MAX_ROUNDS && (!errors.is_empty() || has_left_braces && repeats_definitions);
        let next = (errors.is_empty() || may_learn).then(|| tree.expansion(map, warnings.into()));
        match next {
            Some(next) if matches!(next.form, Form::Failed(_)) => return Cow::Owned(next),
            Some(next) if may_learn && (round == 1 || definition_count(&next) > definition_count(&known)) => {
                known = next
            }
            Some(next) if errors.is_empty() => return Cow::Owned(next),
            _ => return Cow::Owned(tree.failed(causes(errors.into()))),
        }
    }
    unreachable!("the rounds are limited")
}

/// A loop that lacks a value for its range declares nothing, so all other errors may only follow from that.
fn causes(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if errors.iter().any(|error| error.undefined_constant) {
        errors.retain(|error| error.undefined_constant);
    }
    errors
}

fn defined_name(item: &Item) -> Option<&Name> {
    match item {
        Item::Constant(constant) => Some(&constant.name),
        Item::Formula(formula) => Some(&formula.name),
        _ => None,
    }
}

/// How many of its constants and formulas have their final names.
fn definition_count(tree: &Tree) -> usize {
    tree.items.iter().filter_map(defined_name).filter(|name| !name.text.contains('{')).count()
}

/// The constants and formulas of `tree` that the expansion will leave as they are.
fn unrepeated<'t>(tree: &'t Tree, families: &Families) -> impl Iterator<Item = &'t Item> {
    let loops = families.pieces.iter().filter(|piece| matches!(piece.kind, PieceKind::Loop(_)));
    let (mut loops, mut end) = (loops.peekable(), 0);
    tree.items.iter().filter(move |item| {
        let Some(name) = defined_name(item) else { return false };
        while let Some(piece) = loops.next_if(|piece| piece.range.start < name.span.range().start) {
            end = piece.range.end.max(end);
        }
        end <= name.span.range().start && !name.text.contains('{')
    })
}

/// Declares the names of `tree`. The variables are there only to be told from constants, so they need no numbers.
fn declare<'a>(scope: &mut Scope<'a>, tree: &'a Tree) {
    scope.declare_items(tree);
    for item in &tree.items {
        let mut declare = |variable: &'a Variable| {
            let ty = if matches!(variable.domain, Domain::Bool) { Type::Bool } else { Type::Int };
            scope.declare(&variable.name, Binding::Variable(0, ty));
        };
        match item {
            Item::Global(variable) => declare(variable),
            Item::Module(module) if let ModuleBody::Written(members) = &module.body => {
                for member in members {
                    if let ModuleMember::Variable(variable) = member {
                        declare(variable);
                    }
                }
            }
            _ => {}
        }
    }
}

struct Expander<'a> {
    /// The variables of the loops are bound in it, as those of quantifiers are.
    scope: Scope<'a>,
    text: &'a str,
    families: &'a Families,
    map: SourceMap,
    iteration: Iteration,
    /// The text that `iteration` is a copy of.
    copied: Range<usize>,
    /// The current number of each range that is repeating an item, by the start of its braces.
    chosen: FxHashMap<usize, i64>,
    repeated: usize,
    errors: Diagnostics,
    warnings: Diagnostics,
    has_left_braces: bool,
}

impl<'a> Expander<'a> {
    fn new(scope: Scope<'a>, tree: &'a Tree, families: &'a Families) -> Self {
        Expander {
            scope,
            text: &tree.text,
            families,
            map: SourceMap::new(tree.file),
            iteration: Iteration::NONE,
            copied: 0..0,
            chosen: FxHashMap::default(),
            repeated: 0,
            errors: Diagnostics::default(),
            warnings: Diagnostics::default(),
            has_left_braces: false,
        }
    }

    /// Writes out a `range` of the text. It fails only at a limit, and goes on after any other error.
    fn write(&mut self, range: Range<usize>, pieces: &'a [Piece]) -> Compiled<()> {
        let (mut written, mut pieces) =
            (range.start, &pieces[pieces.partition_point(|own| own.range.start < range.start)..]);
        while let Some((piece, rest)) = pieces.split_first().filter(|(piece, _)| piece.range.start < range.end) {
            let (inner, after) = rest.split_at(rest.partition_point(|own| own.range.start < piece.range.end));
            self.map.copy(self.text, written..piece.range.start, self.iteration);
            match &piece.kind {
                PieceKind::Loop(own) => self.write_loop(own, piece.range.clone(), inner)?,
                PieceKind::List(items) => self.write_list(items, inner)?,
                &PieceKind::Index { template, index } => {
                    self.write_index(&self.families.templates[template], index, inner)?
                }
                PieceKind::Variable => self.write_variable(piece.range.clone()),
            }
            (written, pieces) = (piece.range.end, after);
        }
        self.map.copy(self.text, written..range.end, self.iteration);
        Ok(())
    }

    fn write_loop(&mut self, own: &'a Loop, whole: Range<usize>, pieces: &'a [Piece]) -> Compiled<()> {
        let (variable, range) = (own.variable.text.as_str(), own.from.span.to(own.to.span));
        let outer = self.scope.context.bound.iter().any(|(bound, _)| *bound == variable);
        let declared = self.scope.names.get(variable).map(|&(span, _)| (span, "declared here".to_owned()));
        if outer || declared.is_some() {
            let mut error = Diagnostic::error(format!("`{variable}` is taken, so a loop cannot bind it"));
            error.secondary.extend(declared);
            self.report(vec![error.at(own.variable.span).help("give the loop's variable another name")]);
            return Ok(());
        }
        let (from, to) = match self.attempt(|scope| Ok((scope.integer(&own.from)?, scope.integer(&own.to)?)))? {
            Ok(ends) => ends,
            Err(errors) => {
                self.report(errors);
                return Ok(());
            }
        };
        self.count((to - from + 1).max(0) as usize, whole.len(), range)?;
        // The `;` of the property before a `for` or an `endfor` may have been left out.
        let separator = if own.holds_properties { ";" } else { "\n" };
        self.map.replace(separator, whole.start..whole.start, self.iteration);
        for value in from..=to {
            self.scope.context.bound.push((variable, value));
            self.write_copy(own.body.clone(), pieces, Some(variable), value)?;
            self.scope.context.bound.pop();
            self.map.replace(separator, whole.end..whole.end, self.iteration);
        }
        Ok(())
    }

    fn write_copy(
        &mut self,
        range: Range<usize>,
        pieces: &'a [Piece],
        variable: Option<&str>,
        value: i64,
    ) -> Compiled<()> {
        let inner = self.families.iterations.enter(self.iteration, variable, value);
        let outer = (replace(&mut self.iteration, inner), replace(&mut self.copied, range.clone()));
        self.write(range, pieces)?;
        (self.iteration, self.copied) = outer;
        Ok(())
    }

    fn write_list(&mut self, items: &'a [ListItem], pieces: &'a [Piece]) -> Compiled<()> {
        let start = self.map.text.len();
        let separate = |own: &mut Self, at: usize| {
            let comma = if own.map.text.len() > start { "," } else { "" };
            own.map.replace(comma, at..at, own.iteration);
        };
        for item in items {
            let Some(copies) = self.copies(item)? else {
                separate(self, item.range.start);
                self.write(item.range.clone(), pieces)?;
                continue;
            };
            for (position, numbers) in (0..).zip(copies) {
                separate(self, item.range.start);
                self.chosen.extend(self.ranges(item).map(|index| index.braces.start).zip(numbers));
                self.write_copy(item.range.clone(), pieces, None, position)?;
            }
            for index in self.ranges(item) {
                self.chosen.remove(&index.braces.start);
            }
        }
        Ok(())
    }

    fn ranges(&self, item: &'a ListItem) -> impl Iterator<Item = &'a Index> + use<'a> {
        let templates = &self.families.templates;
        item.templates.iter().flat_map(|&template| templates[template].ranges())
    }

    /// The numbers of its ranges in each copy of `item`. It is `None` if the item is to be written once, as it stands.
    fn copies(&mut self, item: &'a ListItem) -> Compiled<Option<Vec<Vec<i64>>>> {
        let mut copies: Option<(Span, Vec<Vec<i64>>)> = None;
        for template in item.templates.iter().map(|&template| &self.families.templates[template]) {
            let Ok(numberings) = self.attempt(|scope| scope.numberings(template.ranges()))? else { return Ok(None) };
            self.count(numberings.len(), item.range.len(), template.span)?;
            match &mut copies {
                None => copies = Some((template.span, numberings)),
                Some((_, copies)) if copies.len() == numberings.len() => {
                    copies.iter_mut().zip(numberings).for_each(|(copy, more)| copy.extend(more));
                }
                Some((first, copies)) => {
                    self.report(vec![unequal_ranges((*first, copies.len()), (template.span, numberings.len()))]);
                    return Ok(Some(Vec::new()));
                }
            }
        }
        Ok(copies.map(|(_, copies)| copies))
    }

    fn write_index(&mut self, template: &'a Template, position: usize, pieces: &'a [Piece]) -> Compiled<()> {
        let index = &template.indices[position];
        let number = match self.chosen.get(&index.braces.start) {
            Some(&number) => Ok(number),
            None if index.to.is_some() => {
                let ends = self.attempt(|scope| scope.numberings([index].into_iter()))?;
                Err(ends.err().unwrap_or_else(|| vec![misplaced_range(index)]))
            }
            None => self.attempt(|scope| scope.name_number(&index.from))?,
        };
        let errors = match number {
            Ok(number) => {
                self.map.replace(&number.to_string(), index.braces.clone(), self.iteration);
                return Ok(());
            }
            Err(errors) => errors,
        };
        self.has_left_braces = true;
        match template.place {
            TemplatePlace::Declaration if template.is_quoted && self.is_text(index)? => {
                let warning = Diagnostic::warning("this is no constant integer, so the braces stay in the name");
                self.warnings.insert(warning.at(index.span().during(self.iteration)));
            }
            TemplatePlace::Declaration => self.report(errors),
            TemplatePlace::EndOfQuery if template.ends_with(position) && self.is_filter(index)? => {
                self.map.replace(" ", index.braces.start..index.braces.start, self.iteration);
            }
            TemplatePlace::EndOfQuery | TemplatePlace::Expression => {}
        }
        self.write(index.braces.clone(), pieces)
    }

    /// Whether braces in the quotes of a declaration are just text, as any other characters there are.
    fn is_text(&mut self, index: &'a Index) -> Compiled<bool> {
        let number = self.attempt(|scope| scope.integer(&index.from))?;
        Ok(number.is_err_and(|errors| !errors.iter().any(|error| error.undefined_constant)))
    }

    /// Whether the braces of `[ F name{…} ]` are PRISM's old filter, and not a number.
    fn is_filter(&mut self, index: &'a Index) -> Compiled<bool> {
        let words = self.text[index.braces.clone()].split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let outer = self.scope.context.bound.len();
        // Only the type matters, so any value will do for the variable of a quantifier.
        let quantified = words.filter(|&word| self.families.quantified.contains(word));
        self.scope.context.bound.extend(quantified.map(|word| (word, 1)));
        let ty = self.attempt(|scope| Ok(scope.formula(&index.from)?.ty))?;
        let is_quantified = self.scope.context.bound.drain(outer..).len() > 0;
        Ok(index.to.is_none() && ty.map_or(!is_quantified, |ty| ty == Type::Bool))
    }

    fn write_variable(&mut self, range: Range<usize>) {
        match self.scope.context.bound.iter().find(|(bound, _)| **bound == self.text[range.clone()]) {
            Some((_, value @ ..0)) => self.map.replace(&format!("({value})"), range, self.iteration),
            Some((_, value)) => self.map.replace(&value.to_string(), range, self.iteration),
            None => self.map.copy(self.text, range, self.iteration),
        }
    }

    /// Runs `check`, and hands its errors back unreported. It fails if the type checker's limit is passed.
    fn attempt<T>(
        &mut self,
        check: impl FnOnce(&mut Scope<'a>) -> Compiled<T>,
    ) -> Compiled<Result<T, Vec<Diagnostic>>> {
        self.scope.raised.clear();
        let result = check(&mut self.scope);
        let raised = take(&mut self.scope.raised);
        let errors = || Vec::from_iter(raised.iter().map(|&index| self.scope.diagnostics[index].clone()));
        if self.scope.exceeds_limit() {
            self.report(errors());
            return Err(Reported);
        }
        Ok(result.map_err(|Reported| errors()))
    }

    /// Keeps `errors`, which make the expansion fail.
    fn report(&mut self, errors: Vec<Diagnostic>) {
        // Without any, the cause is a syntax error. It has been reported, but the expansion must still fail.
        let unexplained = errors.is_empty().then(|| Diagnostic::error("a syntax error keeps a family from expanding"));
        for error in errors.into_iter().chain(unexplained) {
            // An error in the definition of a constant may lie outside the loop.
            let is_own = |span: &Span| span.file == self.map.file && self.copied.contains(&span.range().start);
            let span = error.span.map(|span| if is_own(&span) { span.during(self.iteration) } else { span });
            self.errors.insert(Diagnostic { span, ..error });
        }
    }

    /// Counts `copies` of a text of this `length` against the limit, before any is written.
    fn count(&mut self, copies: usize, length: usize, span: Span) -> Compiled<()> {
        self.repeated = self.repeated.saturating_add(copies.saturating_mul(length));
        if self.repeated <= MAX_REPEATED {
            return Ok(());
        }
        let error = Diagnostic::error(format!("loops and ranges repeat more than {MAX_REPEATED} characters"));
        self.report(vec![error.at(span).label(format!("this makes {copies} copies"))]);
        Err(Reported)
    }
}
