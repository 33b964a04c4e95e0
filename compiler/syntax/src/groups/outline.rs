//! A text's macros and file-scope declarations, of all `#if` branches at once.

use crate::is_reserved;
use crate::lex::{DirectiveKind, Kind, Lexed, Symbol, Symbols, Token, symbol};
use std::collections::{HashMap, HashSet};

pub use symbol::PASTE;

pub struct Outline {
    pub definitions: Vec<Definition>,
}

/// A macro or a declaration. Neighbours that cannot be told apart are one.
#[derive(Default)]
pub struct Definition {
    /// What it may be called. Empty if that is not known.
    pub names: Vec<Symbol>,
    /// Its names and numbers, and `##`.
    pub words: HashSet<Symbol>,
}

impl Outline {
    /// `None` if the brackets depend on the branch or on a macro.
    pub fn of(lexed: &Lexed, symbols: &Symbols) -> Option<Self> {
        let mut macros: HashMap<Symbol, Vec<Token>> = HashMap::new();
        for directive in &lexed.directives {
            if let (DirectiveKind::Define, Some(name)) = (directive.kind, lexed.subject(directive))
            {
                let tokens = &lexed.operands(directive)[1..];
                let deeper = |depth: usize, t: &Token| depth.checked_add_signed(step(t, symbols));
                if tokens.iter().try_fold(0, deeper) != Some(0) {
                    return None;
                }
                macros.entry(name).or_default().extend(tokens);
            }
        }
        let reader = Reader {
            macros: &macros,
            symbols,
        };
        let declarations = declarations(lexed, symbols)?;
        let declarations = declarations.iter().map(|head_and_all| Definition {
            names: reader.names(head_and_all),
            words: words(head_and_all.iter().map(|(token, _)| token)),
        });
        let macros = macros.iter().map(|(&name, tokens)| Definition {
            names: vec![name],
            words: words(tokens.iter()),
        });
        Some(Self {
            definitions: declarations.chain(macros).collect(),
        })
    }
}

/// Tokens, each with the number of brackets that are open before it.
type Declaration = Vec<(Token, usize)>;

fn declarations(lexed: &Lexed, symbols: &Symbols) -> Option<Vec<Declaration>> {
    let (mut all, mut current) = (Vec::new(), Vec::new());
    // For each open `#if`: the depth at its start, and at the end of its first branch.
    let mut conditionals: Vec<(usize, Option<usize>)> = Vec::new();
    let (mut depth, mut at) = (0usize, 0);
    let mut directives = lexed.directives.iter().peekable();
    while let Some(token) = lexed.tokens.get(at) {
        let Some(directive) = directives.next_if(|directive| directive.hash == at) else {
            current.push((*token, depth));
            depth = depth.checked_add_signed(step(token, symbols))?;
            if conditionals.last().is_some_and(|&(start, _)| depth < start) {
                return None;
            }
            if depth == 0 && matches!(symbols.text(token.symbol), ";" | "}") {
                all.push(std::mem::take(&mut current));
            }
            at += 1;
            continue;
        };
        at = directive.end;
        // Which name goes with which body would depend on the branch.
        let is_branch = directive.kind.opens() || directive.kind.continues();
        if is_branch && depth == 0 && !current.is_empty() {
            return None;
        }
        if directive.kind.opens() {
            conditionals.push((depth, None));
        } else if directive.kind.continues() {
            let (start, end) = conditionals.last_mut()?;
            if *end.get_or_insert(depth) != std::mem::replace(&mut depth, *start) {
                return None;
            }
        } else if directive.kind == DirectiveKind::Endif {
            let (start, end) = conditionals.pop()?;
            if end.unwrap_or(start) != depth {
                return None;
            }
        }
    }
    all.push(current);
    Some(all)
}

fn step(token: &Token, symbols: &Symbols) -> isize {
    match symbols.text(token.symbol) {
        "(" | "{" => 1,
        ")" | "}" => -1,
        _ => 0,
    }
}

fn words<'a>(tokens: impl Iterator<Item = &'a Token>) -> HashSet<Symbol> {
    let is_word = |t: &&Token| matches!(t.kind, Kind::Name | Kind::Number) || t.symbol == PASTE;
    tokens.filter(is_word).map(|token| token.symbol).collect()
}

struct Reader<'a> {
    macros: &'a HashMap<Symbol, Vec<Token>>,
    symbols: &'a Symbols,
}

impl Reader<'_> {
    /// The names of the functions that a declaration may define.
    fn names(&self, declaration: &Declaration) -> Vec<Symbol> {
        let mut names = HashSet::new();
        let is_body =
            |(token, depth): &(Token, usize)| (token.symbol, *depth) == (symbol::OPEN_BRACE, 0);
        let head = declaration.split(is_body).next().unwrap_or_default();
        for (at, &(token, depth)) in head.iter().enumerate() {
            if token.kind != Kind::Name {
                continue;
            }
            // A macro may be the parameter list, and a declarator may stand in parentheses.
            let rest = &head[at + 1..];
            let mut following = rest.iter().map(|(next, _)| next.symbol);
            let is_called = following
                .find(|&next| next != symbol::CLOSE_PAREN)
                .is_some_and(|next| next == symbol::OPEN_PAREN || self.macros.contains_key(&next));
            let mut found = HashSet::from([token.symbol]);
            if is_called && self.macros.contains_key(&token.symbol) {
                let arguments = rest[1..].iter().take_while(|(_, inner)| *inner > depth);
                found.extend(arguments.map(|(argument, _)| argument.symbol));
            }
            self.expand(&mut found);
            if found.contains(&PASTE) && depth == 0
                || found.contains(&PASTE) && is_called
                || self.symbols.text(token.symbol) == "typedef"
            {
                return Vec::new();
            }
            // With no parentheses after it or in it, it is a type or a variable.
            if is_called || found.contains(&symbol::OPEN_PAREN) {
                names.extend(found);
            }
        }
        let is_own = |name: &Symbol| {
            let text = self.symbols.text(*name);
            let is_name =
                text.starts_with(|c: char| !c.is_ascii() || c.is_alphabetic() || "_$".contains(c));
            is_name && !is_reserved(text) && !text.starts_with("__attribute")
        };
        names.into_iter().filter(is_own).collect()
    }

    /// Adds every token of the macros among `found`, and of theirs.
    fn expand(&self, found: &mut HashSet<Symbol>) {
        let mut pending: Vec<_> = found.iter().copied().collect();
        while let Some(name) = pending.pop() {
            let tokens = self.macros.get(&name).into_iter().flatten();
            pending.extend(
                tokens
                    .map(|token| token.symbol)
                    .filter(|&s| found.insert(s)),
            );
        }
    }
}
