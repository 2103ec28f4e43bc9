//! `#[case]`. It is an attribute, not a `macro_rules!` block, so that rustfmt reaches the cases.

#![forbid(unsafe_code)]

use proc_macro::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{
    Error, Expr, ExprLit, Ident, ItemFn, Lit, LitStr, Token, parenthesized, parse_macro_input,
};

/// Registers a case. Its doc comment is its requirement, its name is `file::function`, and
/// its folder says which API it is written against.
///
/// - `finding = "F-05"` puts it in the hardening suite; without one it is baseline.
/// - `checks = "3.1.0-1 4.8.0-1"`: the statements that a client breaks if it fails.
/// - `needs(Streaming, PublishQos1)`: capabilities without which it is skipped.
/// - `sanitized`: only a sanitizer can see it fail, so it is skipped without them.
/// - `caught = Memory`: it plants a fault, and passes only if that is caught as such.
#[proc_macro_attribute]
pub fn case(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    let (mut finding, mut caught) = (quote!(None), quote!(None));
    let (mut statements, mut needs, mut sanitized) = (Vec::new(), Vec::new(), false);
    let parser = syn::meta::parser(|meta| {
        match meta.path.require_ident()?.to_string().as_str() {
            "sanitized" => sanitized = true,
            "finding" => {
                let id: LitStr = meta.value()?.parse()?;
                finding = quote!(Some(#id));
            }
            "checks" => {
                let ids = meta.value()?.parse::<LitStr>()?.value();
                statements.extend(ids.split_whitespace().map(|id| format!("MQTT-{id}")));
            }
            "needs" => {
                let list;
                parenthesized!(list in meta.input);
                needs.extend(Punctuated::<Ident, Token![,]>::parse_terminated(&list)?);
            }
            "caught" => {
                let kind: Ident = meta.value()?.parse()?;
                caught = quote!(Some(conform_harness::FailureKind::#kind));
            }
            _ => {
                return Err(meta.error("expected finding, checks, needs, sanitized or caught"));
            }
        }
        Ok(())
    });
    parse_macro_input!(arguments with parser);

    let name = &function.sig.ident;
    let requirement = doc_comment(&function);
    if requirement.is_empty() {
        return Error::new_spanned(name, "a case needs a doc comment").into_compile_error().into();
    }
    quote! {
        #function
        inventory::submit!(crate::registry::Registered {
            module: module_path!(),
            function: stringify!(#name),
            line: line!(),
            case: || conform_harness::Case {
                requirement: #requirement.into(),
                finding: #finding,
                statements: &[#(#statements),*],
                needs: &[#(conform_harness::Capability::#needs),*],
                needs_sanitizers: #sanitized,
                caught: #caught,
                body: conform_harness::Body::Function(#name),
                ..Default::default()
            },
        });
    }
    .into()
}

fn doc_comment(function: &ItemFn) -> String {
    let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines = docs.filter_map(|doc| match &doc.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
        _ => None,
    });
    lines.collect::<Vec<_>>().join(" ")
}
