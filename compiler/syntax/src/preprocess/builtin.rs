//! This module expands the macros whose values the preprocessor computes, such as `__LINE__` and
//! `__has_include`.

use super::Preprocessor;
use super::substitute::Call;
use crate::error::{Result, fail};
use crate::lex::{Kind, Token, single_token};
use crate::source::HeaderName;

/// A macro whose value the preprocessor computes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuiltinMacro {
    Line,
    File,
    FileName,
    Counter,
    IncludeLevel,
    /// A macro such as `__DATE__`, which gets this fixed text. Its true text would make builds
    /// differ, and no type can depend on it.
    Fixed(&'static str),
    Pragma,
    HasInclude {
        /// Whether the macro is `__has_include_next`.
        next: bool,
    },
    /// A test such as `__has_attribute`, which is true for the names in this list.
    Has(&'static str),
    HasIntrinsic,
    HasWarning,
    IsIdentifier,
}

/// The cost of evaluating one built-in macro, in steps of macro expansion.
const BUILTIN_STEPS: usize = 100;

/// The attributes for which `__has_attribute` is true.
const ATTRIBUTES: &str = "
    address_space alias align_value aligned always_inline annotate cold const constructor
    convergent deprecated destructor enable_if ext_vector_type fallthrough flatten format hot
    intel_reqd_sub_group_size malloc may_alias mode noderef noduplicate noescape noinline nonnull
    noreturn nosvm nothrow opencl_constant opencl_generic opencl_global opencl_local
    opencl_private opencl_unroll_hint optnone overloadable packed pure reqd_work_group_size
    section unavailable unused used vec_type_hint vector_size visibility warn_unused_result weak
    work_group_size_hint";
/// The features for which `__has_feature` is true.
const FEATURES: &str = "attribute_deprecated_with_message attribute_ext_vector_type \
    attribute_overloadable attribute_unavailable_with_message enumerator_attributes";
/// The extensions of C for which `__has_extension` is true.
const EXTENSIONS: &str = "attribute_deprecated_with_message attribute_ext_vector_type \
    attribute_overloadable attribute_unavailable_with_message enumerator_attributes c_alignas \
    c_alignof c_atomic c_generic_selections c_static_assert";
/// The prefixes, after `__builtin_`, of the intrinsics that only some vendor's target has.
const VENDOR_BUILTINS: [&str; 8] = ["amdgcn", "r600", "nvvm", "ptx", "ia32", "arm", "neon", "IB"];

impl BuiltinMacro {
    pub const ALL: [(&'static str, Self); 20] = [
        ("__LINE__", Self::Line),
        ("__FILE__", Self::File),
        ("__FILE_NAME__", Self::FileName),
        ("__COUNTER__", Self::Counter),
        ("__INCLUDE_LEVEL__", Self::IncludeLevel),
        ("__DATE__", Self::Fixed("\"Jan  1 1970\"")),
        ("__TIME__", Self::Fixed("\"00:00:00\"")),
        ("__TIMESTAMP__", Self::Fixed("\"Thu Jan  1 00:00:00 1970\"")),
        ("_Pragma", Self::Pragma),
        ("__has_include", Self::HasInclude { next: false }),
        ("__has_include_next", Self::HasInclude { next: true }),
        ("__has_attribute", Self::Has(ATTRIBUTES)),
        ("__has_feature", Self::Has(FEATURES)),
        ("__has_extension", Self::Has(EXTENSIONS)),
        ("__has_c_attribute", Self::Has("")),
        ("__has_declspec_attribute", Self::Has("")),
        ("__is_target_arch", Self::Has("spir64")),
        ("__has_builtin", Self::HasIntrinsic),
        ("__has_warning", Self::HasWarning),
        ("__is_identifier", Self::IsIdentifier),
    ];
}

impl Preprocessor<'_, '_> {
    /// Evaluates the built-in macro at `name`, and returns the token that replaces it, if any does.
    pub(super) fn expand_builtin(
        &mut self,
        builtin: BuiltinMacro,
        name: Token,
    ) -> Result<Option<Token>> {
        let truth = |truth: bool| u8::from(truth).to_string();
        let text = match builtin {
            BuiltinMacro::Line => self.presumed_place(name).0.to_string(),
            BuiltinMacro::File => self.presumed_place(name).1,
            BuiltinMacro::FileName => {
                let path = self.presumed_place(name).1;
                path.rsplit_once('/')
                    .map_or(path.clone(), |(_, last)| format!("\"{last}"))
            }
            BuiltinMacro::Counter => {
                self.counter += 1;
                (self.counter - 1).to_string()
            }
            BuiltinMacro::IncludeLevel => self.includers.len().to_string(),
            BuiltinMacro::Fixed(text) => text.to_owned(),
            // Inside a macro's argument, `_Pragma` waits for the rescan, so that it acts once for
            // each use of the argument.
            BuiltinMacro::Pragma if self.nesting > 0 => return Ok(Some(name)),
            BuiltinMacro::Pragma => {
                let operand = self.operand(name)?;
                return self.pragma_operator(name, &operand).map(|()| None);
            }
            BuiltinMacro::HasInclude { next } => truth(self.has_include(name, next)?),
            BuiltinMacro::Has(list) => {
                self.count_steps(list.len(), name)?;
                let word = self.operand_text(name)?;
                truth(
                    list.split_whitespace()
                        .any(|known| known == word.trim_matches('_')),
                )
            }
            BuiltinMacro::HasIntrinsic => {
                let word = self.operand_text(name)?;
                let is_portable = |rest: &str| !VENDOR_BUILTINS.iter().any(|v| rest.starts_with(v));
                truth(word.strip_prefix("__builtin_").is_some_and(is_portable))
            }
            BuiltinMacro::HasWarning => truth(self.operand_text(name)?.starts_with("\"-W")),
            BuiltinMacro::IsIdentifier => {
                truth(!crate::keyword::is_keyword(&self.operand_text(name)?))
            }
        };
        self.count_steps(text.len() + BUILTIN_STEPS, name)?;
        let symbol = self.sources.symbols.intern(&text);
        self.add_missing_slots();
        let kind = single_token(&text).unwrap_or(Kind::String);
        Ok(Some(Token {
            kind,
            symbol,
            ..name
        }))
    }

    /// Returns the values of `__LINE__` and `__FILE__` at the token `name`. Inside a macro, the
    /// line is the one on which the outermost call ends.
    fn presumed_place(&self, name: Token) -> (u32, String) {
        let frame = &self.frame;
        let offset = match name.position.checked_sub(frame.base) {
            Some(offset) if name.origin == 0 => offset,
            _ => frame.file.lexed.tokens[..frame.next]
                .last()
                .map_or(0, |last| last.position),
        };
        self.sources.presumed(
            frame.id,
            Some(frame.visit),
            frame.file.line(offset as usize),
        )
    }

    /// Reads the parentheses after `name`, and returns the tokens in them without expanding them.
    fn operand(&mut self, name: Token) -> Result<Vec<Token>> {
        if !self.is_at_parenthesis() {
            let text = self.sources.text(name);
            return fail(
                name,
                format!("`{text}` has no operand"),
                format!("write `{text}(...)`"),
            );
        }
        let mut call = Call {
            name,
            origin: name.origin,
            dependence: 0,
            arguments: Vec::new(),
            is_variadic: true,
            omits_variadic: false,
        };
        self.read_arguments(&mut call, 1)?;
        Ok(call
            .arguments
            .pop()
            .map(|only| only.written)
            .unwrap_or_default())
    }

    fn operand_text(&mut self, name: Token) -> Result<String> {
        let operand = self.operand(name)?;
        self.spell(&operand, name)
    }

    fn has_include(&mut self, name: Token, next: bool) -> Result<bool> {
        const SEARCH_STEPS: usize = 200;
        let operand = self.operand(name)?;
        let header = self.header_name(name, &operand)?;
        self.count_steps(SEARCH_STEPS, name)?;
        let answer = self.sources.find(&header, self.frame.id, next).is_some();
        if name.origin == 0 {
            self.trace.has_include_results.insert(name.position, answer);
        } else if HeaderName::literal(&operand, &self.sources.symbols).is_none()
            || operand[0].origin != name.origin
        {
            self.has_include_used_macro = true;
        }
        Ok(answer)
    }

    /// Returns the text of `tokens`. The text's bytes are first counted towards the limit on steps
    /// of macro expansion, since a few copies of a long token make a vast text.
    pub(super) fn spell(&mut self, tokens: &[Token], at: Token) -> Result<String> {
        self.count_steps(
            tokens
                .iter()
                .map(|&token| self.sources.text(token).len())
                .sum(),
            at,
        )?;
        Ok(self.sources.symbols.spell(tokens))
    }
}
