//! Completion. A placeholder name is inserted at the cursor, and the role that it would have there says what to offer.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use ls_types::{CompletionItem, CompletionItemKind, Position, TextEdit};

use crate::lsp::files::{
    Analysis, Document, FileScope, NameKind, Namespace, StrategyVocabulary, Word, WordRole, mode_uses, offered_modes,
    words,
};
use crate::lsp::protocol::Capabilities;
use crate::syntax::{BlockPart, FileKind, MAX_NESTING, Outline, Token};

const DECLARATIONS: &str = "const formula label observe say strategy for";
const MODEL_DECLARATIONS: &str =
    "module player global rewards init system observables observable csg smg mdp pomdp dtmc lts";
const EXPRESSIONS: &str = "true false min max floor ceil round pow mod log sum product count";
const PROPERTY_OPERATORS: &str = "P Pmax Pmin Pmaxmin Pminmax Pmaxmax Pminmin R Rmax Rmin Rmaxmin Rminmax Rmaxmax Rminmin S T Tmax Tmin A E X F G U W filter multi forall exists enabled knows knows_together knows_commonly \"init\" \"deadlock\"";

pub fn complete(scope: &FileScope, position: Position, client: &Capabilities) -> Option<Vec<CompletionItem>> {
    let document = &scope.document;
    let typed = word_at(&document.text, document.offset(position));
    let trial = format!("{}_ {}", &document.text[..typed.start], &document.text[typed.end..]);
    let outline = Outline::new(document.kind, &trial);
    // In a comment the placeholder is no token, and nothing is offered.
    let (outline, index) = placeholder(outline, typed.start)?;
    let statement = outline.statements.iter().find(|statement| statement.tokens.contains(&index))?;
    let word = words(&outline, statement).find(|word| word.index == index)?;

    let mut completions = Completions { scope, offset: typed.start, labels: IndexMap::new() };
    let mark = document.text[typed.clone()].chars().next().filter(|first| ['"', '@'].contains(first));
    completions.fill(&word, mark == Some('@'));
    let range = document.range(typed);
    let fitting = completions.labels.into_iter().filter(|(label, _)| mark.is_none_or(|mark| label.starts_with(mark)));
    let item = |(rank, (label, kind)): (usize, (String, Option<NameKind>))| CompletionItem {
        kind: Some(protocol_kind(kind, &client.completion_kinds)),
        detail: kind.map(|kind| kind.noun().to_owned()),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(TextEdit::new(range, label.clone()).into()),
        label,
        ..Default::default()
    };
    Some(fitting.enumerate().map(item).collect())
}

/// The token of the placeholder at `offset`, with its outline. That is the outline of the braces, if a name has it there.
fn placeholder(mut outline: Outline, offset: usize) -> Option<(Outline, usize)> {
    let holds = |outline: &Outline| outline.tokens.iter().position(|&(start, _, end)| (start..end).contains(&offset));
    for _ in 0..MAX_NESTING {
        let index = holds(&outline)?;
        if (outline.tokens[index].0, outline.token(index)) == (offset, Token::Name) {
            return Some((outline, index));
        }
        let inner = outline.within_braces(index).find(|inner| holds(inner).is_some())?;
        outline = inner;
    }
    None
}

/// The bytes that a completion replaces: the word around the cursor, with its quotes or its `@`.
fn word_at(text: &str, cursor: usize) -> Range<usize> {
    let is_letter = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let end = text.len() - text[cursor..].trim_start_matches(is_letter).len();
    let line = text[..cursor].rsplit(['\n', '\r']).next().unwrap_or_default();
    match text[..cursor].rfind('"').filter(|_| line.matches('"').count() % 2 == 1) {
        // Braces in quotes hold an expression.
        Some(quote) if text[quote..cursor].matches('{').count() <= text[quote..cursor].matches('}').count() => {
            quote..end + usize::from(text[end..].starts_with('"'))
        }
        _ => {
            let before = text[..cursor].trim_end_matches(is_letter);
            before.strip_suffix('@').unwrap_or(before).len()..end
        }
    }
}

struct Completions<'a> {
    scope: &'a FileScope,
    offset: usize,
    /// The texts to offer, the likeliest first, each with its kind. A keyword has no kind.
    labels: IndexMap<String, Option<NameKind>>,
}

impl Completions<'_> {
    /// `wants_mode` says that the word begins with `@`.
    fn fill(&mut self, word: &Word, wants_mode: bool) {
        let in_model = word.outline.kind == FileKind::Model;
        let block = word.outline.header(word.statement).map(|header| word.outline.word(header));
        let starts_declaration = word.is_first() && block.is_none();
        if word.outline.token(0) == Token::Braces || word.outline.token(word.statement.tokens.start) == Token::Loop {
            if word.role() == WordRole::Expression {
                self.expression(false);
            }
            return;
        } else if let Some(keyword) = coalition_keyword(word) {
            self.keywords(keyword);
        }
        match word.role() {
            role if block == Some("strategy") => self.in_strategy(word, role, wants_mode),
            WordRole::Declares(NameKind::Constant) if word.previous() == Token::Const => {
                self.keywords("int double bool")
            }
            WordRole::Declares(_) | WordRole::ModelPath | WordRole::CommandNumber | WordRole::Words => {}
            WordRole::Subject => [NameKind::Action.namespace(), Namespace::Value, Namespace::Quoted]
                .into_iter()
                .for_each(|namespace| self.declared(namespace)),
            WordRole::Keyword(keywords) => self.keywords(&keywords.join(" ")),
            WordRole::Names(kind) => self.declared(kind.namespace()),
            WordRole::Renaming => [Namespace::Value, NameKind::Action.namespace()]
                .into_iter()
                .for_each(|namespace| self.declared(namespace)),
            WordRole::Expression if starts_declaration && in_model => self.keywords(MODEL_DECLARATIONS),
            WordRole::Expression if starts_domain(word) => self.keywords("bool int"),
            WordRole::Expression if word.outline.token(word.statement.tokens.start) == Token::Observe => {
                self.expression(!in_model);
                if word.bracket.is_none() {
                    self.keywords("*");
                }
            }
            WordRole::Expression => self.expression(!in_model),
        }
        if starts_declaration {
            self.keywords(DECLARATIONS);
        }
        if word.is_first() && matches!(block, Some("module" | "rewards" | "strategy")) {
            self.keywords("for");
        }
        if word.is_first() && word.statement.loops > 0 {
            self.keywords("endfor");
        }
        if word.index == 1 && !in_model {
            self.keywords("model");
        }
        let holds_list = matches!(block, Some("player" | "init" | "system" | "observables"));
        if let Some(block) = block.filter(|_| word.bracket.is_none() && (word.is_first() || holds_list)) {
            self.keywords(&format!("end{block}"));
        }
    }

    fn in_strategy(&mut self, word: &Word, role: WordRole, wants_mode: bool) {
        let modes = || offered_modes(word.outline, word.statement);
        if word.outline.word(word.index - 1) == "then" && ends_action(word, word.index - 2) {
            return self.add(modes(), None);
        } else if ends_action(word, word.index - 1) {
            self.keywords("then");
        }
        let vocabulary = vocabulary(self.scope, word);
        let is_condition =
            !(word.statement.tokens.start..word.index).any(|index| word.outline.token(index) == Token::Arrow);
        if is_condition && (wants_mode || !mode_uses(word.outline, word.statement).is_empty()) {
            self.add(modes(), None);
        }
        match (role, vocabulary) {
            (WordRole::Names(NameKind::Action), Some(vocabulary)) => {
                self.add(vocabulary.actions, Some(NameKind::Action));
                self.add(vocabulary.modules.into_iter().map(|module| module + "#"), Some(NameKind::Module));
                // Only a rule that always holds can have the fair pick.
                if matches!(word.outline.token(word.index - 2), Token::True | Token::Star)
                    && word.previous() == Token::Arrow
                {
                    self.keywords("*");
                }
            }
            (WordRole::CommandNumber, _) => {
                let count = Analysis::new(self.scope).commands(word.outline.word(word.index - 2)).len();
                let numbers = (1..=count).map(|number| number.to_string());
                self.add(numbers.chain((count > 0).then(|| "*".to_owned())), Some(NameKind::Action));
            }
            (WordRole::Names(kind), _) => self.declared(kind.namespace()),
            (_, Some(vocabulary)) if is_condition => {
                self.add(vocabulary.atoms, Some(NameKind::Observable));
                self.keywords("true");
                if !vocabulary.atoms_only {
                    self.expression(false);
                }
            }
            _ => self.expression(false),
        }
    }

    fn expression(&mut self, in_property: bool) {
        let (document, offset) = (&self.scope.document, self.offset);
        let indices =
            document.declarations().filter(|(kind, index)| *kind == NameKind::Index && index.extent.contains(&offset));
        self.add(indices.map(|(_, index)| document.name(index).to_owned()), Some(NameKind::Index));
        self.declared(Namespace::Value);
        self.declared(Namespace::Quoted);
        self.keywords(EXPRESSIONS);
        if in_property {
            self.keywords(PROPERTY_OPERATORS);
        }
    }

    fn declared(&mut self, namespace: Namespace) {
        for document in self.scope.documents() {
            // An action is declared by its first use, which may be the very word that is being typed.
            let typed = Rc::ptr_eq(document, &self.scope.document).then_some(self.offset);
            for (kind, name) in document.declarations() {
                if name.namespace == namespace && Some(name.range.start) != typed {
                    self.add([document.name(name).to_owned()], Some(kind));
                }
            }
        }
    }

    fn keywords(&mut self, keywords: &str) {
        self.add(keywords.split_whitespace().map(str::to_owned), None);
    }

    fn add(&mut self, labels: impl IntoIterator<Item = String>, kind: Option<NameKind>) {
        for label in labels {
            self.labels.entry(label).or_insert(kind);
        }
    }
}

/// `with` after a member of a coalition, and `against` after a coalition.
fn coalition_keyword(word: &Word) -> Option<&'static str> {
    let token = |index| word.outline.token(index);
    let in_coalition = word.bracket.is_some_and(|index| matches!(token(index), Token::OpenCoalition | Token::OpenDual));
    let opening = (word.statement.tokens.start..word.index).rfind(|&index| token(index) == Token::OpenBrace);
    match word.previous() {
        Token::Name | Token::Integer if in_coalition => Some("with"),
        Token::CloseCoalition => Some("against"),
        Token::CloseBrace if token(opening? - 1) == Token::CloseCoalition => Some("against"),
        _ => None,
    }
}

/// Whether the token at `index` may be the end of an action, in the rule that has `word`.
fn ends_action(word: &Word, index: usize) -> bool {
    let token = |index| word.outline.token(index);
    (word.statement.tokens.start..index).any(|index| token(index) == Token::Arrow)
        && matches!(
            (token(index - 1), token(index)),
            (Token::Arrow | Token::Colon, Token::Name | Token::Star) | (Token::Hash, Token::Integer | Token::Star)
        )
}

/// Whether the word follows the colon of `x : …` or `global x : …`.
fn starts_domain(word: &Word) -> bool {
    let start = word.statement.tokens.start;
    let is_global = word.outline.token(start) == Token::Global;
    word.previous() == Token::Colon
        && word.index == start + 2 + usize::from(is_global)
        && (is_global || word.block() == Some(Token::Module))
}

/// The actions and atoms of the player whose strategy contains `word`. That strategy is half-written, so the file is
/// analysed without it.
fn vocabulary(scope: &FileScope, word: &Word) -> Option<StrategyVocabulary> {
    let (outline, BlockPart::Member { header }) = (word.outline, word.statement.part) else { return None };
    let start = outline.statements[header].tokens.start;
    let last = outline.statements.iter().rfind(|statement| {
        statement.part == BlockPart::Member { header } || statement.part == BlockPart::Footer { header }
    })?;
    let mut text = outline.text.to_owned();
    text.replace_range(outline.extent(start..last.tokens.end), "");
    let document = Rc::new(Document::new(scope.document.uri.clone(), text, None, Some(outline.kind)));
    Analysis::new(&FileScope { document, model: scope.model.clone() }).vocabulary(outline.word(start + 3))
}

/// The protocol's kind of completion item, which selects an icon. A kind that is newer than the protocol's first
/// version is used only if it is `known` to the client.
fn protocol_kind(kind: Option<NameKind>, known: &[CompletionItemKind]) -> CompletionItemKind {
    match kind {
        None => CompletionItemKind::KEYWORD,
        Some(NameKind::Constant | NameKind::Index) if known.contains(&CompletionItemKind::CONSTANT) => {
            CompletionItemKind::CONSTANT
        }
        Some(NameKind::Constant | NameKind::Index) => CompletionItemKind::VALUE,
        Some(NameKind::Formula | NameKind::Strategy) => CompletionItemKind::FUNCTION,
        Some(NameKind::Variable) => CompletionItemKind::VARIABLE,
        Some(NameKind::Label | NameKind::Observable | NameKind::Property | NameKind::Rewards) => {
            CompletionItemKind::PROPERTY
        }
        Some(NameKind::Action) if known.contains(&CompletionItemKind::EVENT) => CompletionItemKind::EVENT,
        Some(NameKind::Action) => CompletionItemKind::METHOD,
        Some(NameKind::Module | NameKind::Subsystem) => CompletionItemKind::MODULE,
        Some(NameKind::Player) => CompletionItemKind::CLASS,
    }
}
