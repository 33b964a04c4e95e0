//! This module turns the request's macros into a file of `#undef` and `#define` lines.

use super::{FileId, Sources, clean};
use crate::Define;
use crate::error::{Result, fail};
use crate::lex::{Kind, Token, flag, lex, symbol};

impl Sources<'_> {
    pub(super) fn load_defines(&mut self) -> Result<Option<FileId>> {
        let mut text = String::new();
        for name in &self.request.undefined {
            self.count_bytes(name.len(), "<define>", Token::END)?;
            text += &self.undefine_line(name)?;
        }
        for define in &self.request.defines {
            self.count_bytes(
                define.head.len() + define.text.len(),
                "<define>",
                Token::END,
            )?;
            text += &self.define_line(define)?;
        }
        Ok((!text.is_empty()).then(|| self.add_text("<define>", text)))
    }

    fn undefine_line(&mut self, name: &str) -> Result<String> {
        let lexed = lex(&clean(name), &mut self.symbols);
        match lexed.tokens[..] {
            [only] if only.kind == Kind::Name && lexed.open_comment.is_none() => {
                Ok(format!("#undef {}\n", self.symbols.text(only.symbol)))
            }
            _ => fail(
                Token::END,
                format!("`{name}` is not a macro's name"),
                "write a name alone, as in `undefine(cl_khr_fp16)`",
            ),
        }
    }

    /// Returns the `#define` line for a macro. Its tokens are spelt again, which drops newlines and
    /// comments, so that it takes exactly one line.
    fn define_line(&mut self, define: &Define) -> Result<String> {
        let head = lex(&clean(&define.head), &mut self.symbols);
        if head.open_comment.is_some() || !is_head(&head.tokens) {
            return fail(
                Token::END,
                format!("`{}` is not a macro's name", define.head),
                "write a name, as in `define(WIDTH = 4)`, or a name and its parameters, as in \
                 `define(\"SQ(x)\" = \"((x)*(x))\")`",
            );
        }
        let head = self.symbols.spell(&head.tokens);
        let replacement = lex(&clean(&define.text), &mut self.symbols);
        let text = self.symbols.spell(&replacement.tokens);
        let text = text.trim_end();
        let error = if replacement.open_comment.is_some() {
            "opens a comment that never ends"
        } else if text.ends_with('\\') || define.text.trim_end().ends_with('\\') {
            "ends in a backslash"
        } else {
            let space = if text.is_empty() { "" } else { " " };
            return Ok(format!("#define {head}{space}{text}\n"));
        };
        fail(
            Token::END,
            format!("the text of the macro `{head}` {error}, which would swallow the next line"),
            "remove it from the text in `define(...)`",
        )
    }
}

/// Returns whether `tokens` are a macro's name, with or without a parameter list.
fn is_head(tokens: &[Token]) -> bool {
    match tokens {
        [name] => name.kind == Kind::Name,
        [name, open, parameters @ .., close] => {
            let is_parameter = |token: &Token| {
                token.kind == Kind::Name || matches!(token.symbol, symbol::COMMA | symbol::ELLIPSIS)
            };
            name.kind == Kind::Name
                && (open.symbol, open.flags & flag::SPACED) == (symbol::OPEN_PAREN, 0)
                && parameters.iter().all(is_parameter)
                && close.symbol == symbol::CLOSE_PAREN
        }
        _ => false,
    }
}
