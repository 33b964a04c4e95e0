//! Rust types as text, for messages and docs.

use quote::ToTokens;

/// Returns Rust tokens as text, spaced as a person would write a type.
pub fn rust(tokens: impl ToTokens) -> String {
    let mut text = tokens.to_token_stream().to_string().replace('\n', " ");
    for tight in [" <", "< ", " >", " ::", ":: ", "& ", "* ", " ;", " ,"] {
        text = text.replace(tight, tight.trim());
    }
    text.replace("&mut[", "&mut [").replace("&mut::", "&mut ::")
}
