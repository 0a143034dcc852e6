//! The entry point of the parser. It recovers at each `;`, so one run shows several errors.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use super::builder::{Source, TreeBuilder};
use super::errors::ErrorContext;
use super::families::{MAX_NESTING, Marks, braces, pair_loops};
use super::file_kind::FileKind;
use super::lexer::{Lexeme, Token};
use super::tree::{Expanded, Families, Form, Index, Item, MAX_DEPTH, SourceMap, Template, Tree};
use super::{adapter, drn, refusals, results};
use crate::diagnostic::{Diagnostic, FileId, Span};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/nsg.rs"
);

impl FileKind {
    /// Parses a file of this kind. Text with a syntax error becomes an error node in the tree, so the other properties
    /// can still be checked.
    pub fn parse(self, file: FileId, text: &str) -> (Tree, Vec<Diagnostic>) {
        let mut tree = Tree { file, text: text.into(), items: Vec::new(), form: Form::Plain };
        if u32::try_from(text.len()).is_err() {
            return (tree, vec![Diagnostic::error("a file may hold at most 4 GB")]);
        } else if self == FileKind::Model && drn::is_drn(text) {
            let error = drn::parse(file, text).map(|items| tree.items = items).err();
            return (tree, Vec::from_iter(error));
        }
        let (tokens, comments) = adapter::tokenise(self.marker(), text, 0..text.len());
        if let Some(refusal) = refusals::foreign_model(file, text, &tokens) {
            return (tree, vec![refusal]);
        }
        let mut parsed = Parsed::of(Source { file, text, map: None }, &tokens, 0);
        tree.items = take(&mut parsed.items);
        tree.form = parsed.form(self, &tree, &tokens);
        results::attach(&mut tree, &comments);
        (tree, parsed.errors)
    }
}

impl Tree {
    /// Parses the text that this tree, which must be [`Form::Folded`], expands to.
    pub fn expansion(&self, map: SourceMap, warnings: Vec<Diagnostic>) -> Tree {
        let Form::Folded(families) = &self.form else { unreachable!("a tree with families") };
        let marker = if families.is_model { Token::ModelFile } else { Token::PropertyFile };
        let (tokens, _) = adapter::tokenise(marker, &map.text, 0..map.text.len());
        let Parsed { items, errors, templates, .. } =
            Parsed::of(Source { file: self.file, text: &map.text, map: Some(&map) }, &tokens, 0);
        // The syntax errors of the file come again here, and have been reported.
        if !errors.is_empty() && !families.has_syntax_errors {
            return self.failed(errors);
        }
        let form = Form::Expanded(Arc::new(Expanded { map, templates, warnings }));
        let mut tree = Tree { form, ..self.with_items(items) };
        results::inherit(&mut tree, self, &families.iterations);
        tree
    }
}

/// What one run of the grammar gives, with the runs on the braces of its names.
struct Parsed {
    items: Vec<Item>,
    index: Option<Index>,
    errors: Vec<Diagnostic>,
    is_too_deep: bool,
    marks: Marks,
    templates: Vec<Template>,
}

impl Parsed {
    /// `nesting` counts the braces of names that `tokens` are within.
    fn of(source: Source, tokens: &[Lexeme], nesting: usize) -> Parsed {
        let has_braces = |&index: &usize| {
            let (start, token, end) = tokens[index];
            let is_name = matches!(token, Token::Name | Token::Quoted | Token::RewardsName);
            is_name && tokens[index - 1].1 != Token::Model && source.text[start..end].contains('{')
        };
        let names = Vec::from_iter((1..tokens.len()).filter(has_braces));
        let has_families = nesting > 0 || !names.is_empty() || tokens.iter().any(|lexeme| lexeme.1 == Token::Loop);
        let mut builder = TreeBuilder::new(source, has_families.then(Marks::default));
        let items = grammar::FileParser::new().parse(&mut builder, tokens.iter().copied().map(Ok));
        let items = items.map_err(|error| builder.errors.push(error)).unwrap_or_default();
        let mut errors = ErrorContext { source, tokens }.explain(&builder.errors);
        errors.extend(builder.too_deep.map(too_deep));
        let mut parsed = Parsed {
            items,
            index: builder.index.map(|(from, to)| Index { braces: 0..0, from, to }),
            errors,
            is_too_deep: builder.too_deep.is_some(),
            marks: builder.marks.unwrap_or_default(),
            templates: Vec::new(),
        };
        names.into_iter().for_each(|index| parsed.add_template(source, &tokens[index..], nesting));
        parsed.templates.sort_by_key(Template::place_key);
        parsed
    }

    /// Parses the braces of the name that `tokens` start with. Within quotes, those that hold no expression are just text.
    fn add_template(&mut self, source: Source, tokens: &[Lexeme], nesting: usize) {
        let (start, token, end) = tokens[0];
        let (span, is_quoted) = (source.span(start..end), token != Token::Name);
        if nesting == MAX_NESTING {
            let error = Diagnostic::error(format!("names are nested more than {MAX_NESTING} deep in braces"));
            return self.errors.push(error.at(span));
        }
        let (mut texts, mut indices, mut after) = (Vec::new(), Vec::new(), start + usize::from(is_quoted));
        for range in braces(source.text, start..end) {
            match self.parse_index(source, range.clone(), nesting) {
                Ok(index) => indices.push(index),
                Err(_) if is_quoted => continue,
                Err(errors) => return self.errors.extend(errors),
            }
            texts.push(source.text[after..range.start].to_owned());
            after = range.end;
        }
        texts.push(source.text[after..end - usize::from(is_quoted)].to_owned());
        let place = self.marks.place(start, tokens.get(1).map_or(end, |next| next.0));
        self.templates.extend((!indices.is_empty()).then_some(Template { span, texts, indices, is_quoted, place }));
    }

    fn parse_index(&mut self, source: Source, braces: Range<usize>, nesting: usize) -> Result<Index, Vec<Diagnostic>> {
        let (tokens, _) = adapter::tokenise(Token::Braces, source.text, braces.start + 1..braces.end - 1);
        let inner = Parsed::of(source, &tokens, nesting + 1);
        let index = inner.index.filter(|_| inner.errors.is_empty()).ok_or(inner.errors)?;
        self.marks.append(inner.marks);
        self.templates.extend(inner.templates);
        Ok(Index { braces, ..index })
    }

    /// The form of the file `tree`, which has these `tokens`.
    fn form(&mut self, kind: FileKind, tree: &Tree, tokens: &[Lexeme]) -> Form {
        let loops = pair_loops(tree.file, tokens).map_err(|error| self.errors.push(error));
        if loops.as_ref().is_ok_and(Vec::is_empty) && self.templates.is_empty() {
            return Form::Plain;
        }
        let (templates, quantified) = (take(&mut self.templates), take(&mut self.marks.quantified));
        let pieces = loops.ok().and_then(|loops| take(&mut self.marks).pieces(&tree.text, &loops, &templates));
        let Some(pieces) = pieces.filter(|_| !self.is_too_deep) else { return Form::Failed(Arc::default()) };
        let (is_model, has_syntax_errors) = (kind == FileKind::Model, !self.errors.is_empty());
        let iterations = Arc::default();
        Form::Folded(Arc::new(Families { is_model, pieces, templates, quantified, has_syntax_errors, iterations }))
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this is nested more than {MAX_DEPTH} levels deep"))
        .at(Span { end: span.start, ..span })
        .help("a chain of `+`, `*`, `&`, `|`, `min`, `max` or `? :` may be of any length, unless it mixes them")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Sources;
    use crate::syntax::tree::{ExprKind, ModuleBody, ModuleMember, Optimum::*};

    fn parsed(kind: FileKind, text: &str) -> Tree {
        let (tree, errors) = kind.parse(Sources::default().add("test", text), text);
        assert!(errors.is_empty(), "{text}: {errors:?}");
        tree
    }

    #[test]
    fn a_probability_may_be_an_interval() {
        let tree = parsed(FileKind::Model, "module m [] true -> [-p+1, q]:(s'=1) + 0.5:true + [0,1]:true; endmodule");
        let Item::Module(module) = &tree.items[0] else { panic!() };
        let ModuleBody::Written(members) = &module.body else { panic!() };
        let ModuleMember::Command(command) = &members[0] else { panic!() };
        let ends = command.branches.iter().map(|own| [&own.probability, &own.upper]);
        let ends = ends.map(|ends| Vec::from_iter(ends.into_iter().flatten().map(|end| tree.spelling(end.span))));
        assert_eq!(Vec::from_iter(ends), [vec!["-p+1", "q"], vec!["0.5"], vec!["0", "1"]]);
    }

    #[test]
    fn a_query_may_have_two_optima_whose_words_stay_names() {
        for (text, optima) in [
            ("Pmaxmin=? [ F Pmaxmin=minmax ]", (Some(Max), Some(Min))),
            ("Pminmin>=0.5 [ a R minmax>2 ]", (Some(Min), Some(Min))),
            ("Rminmax{1}=? [ C ]", (Some(Min), Some(Max))),
            ("R{\"t\"}maxmax=? [ C<=3 ]", (Some(Max), Some(Max))),
            ("LRAmaxmin=? [ a ]", (Some(Max), Some(Min))),
            ("Tminmax=? [ F a ]", (Some(Min), Some(Max))),
            ("P min=? [ F a ]", (Some(Min), None)),
            ("Rmax=? [ F a ]", (Some(Max), None)),
            ("R=? [ F a ]", (None, None)),
        ] {
            let tree = parsed(FileKind::Properties, text);
            let ExprKind::Query(query) = &tree.properties().next().unwrap().formula.kind else { panic!("{text}") };
            assert_eq!((query.optimum, query.interval_optimum), optima, "{text}");
        }
    }
}
