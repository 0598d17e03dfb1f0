//! Writing Markdown, and turning it into HTML.

use std::path::{Component, Path, PathBuf};

use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, html};

/// Makes any text plain.
pub fn escape(text: &str) -> String {
    let escaped = |it: char| "\\`*_[]<>|&".contains(it).then_some('\\').into_iter().chain([it]);
    text.chars().flat_map(escaped).collect()
}

/// Nothing, if there is no row.
pub fn table<const N: usize>(
    head: &[&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows = String::from_iter(rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))));
    if rows.is_empty() {
        return rows;
    }
    format!("| {} |\n{}|\n{rows}\n", head.join(" | "), "|---".repeat(N))
}

pub fn source_link(path: &str, line: usize) -> String {
    format!("[{}:{line}]({path}#L{line})", escape(path))
}

/// The file that a link on this page leads to, from the root; and its anchor, with the `#`.
pub fn resolve<'a>(page: &str, link: &'a str) -> Option<(String, &'a str)> {
    let (file, anchor) = link.split_at(link.find('#').unwrap_or(link.len()));
    if file.is_empty() || file.contains(':') {
        return None;
    }
    let mut path = PathBuf::new();
    for part in Path::new(page).parent()?.join(file).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            part => path.push(part),
        }
    }
    Some((path.to_str()?.into(), anchor))
}

/// `relink` gives each link or image its address, or leaves only its text, and `address_of` makes links of words.
pub fn to_html(
    text: &str,
    mut relink: impl FnMut(&str) -> Option<String>,
    address_of: impl Fn(&str) -> Option<String>,
) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
    let events = Vec::from_iter(Parser::new_ext(text, options));
    let (mut out, mut is_literal, mut is_unlinked) = (Vec::new(), false, false);
    for (index, mut event) in events.iter().cloned().enumerate() {
        match &mut event {
            Event::Start(Tag::Heading { id, .. }) => {
                id.get_or_insert_with(|| anchor(&events[index..]));
                is_literal = true;
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let Some(address) = relink(dest_url) else {
                    is_unlinked = true;
                    continue;
                };
                (*dest_url, is_literal) = (address.into(), true)
            }
            Event::End(TagEnd::Link | TagEnd::Image) if std::mem::take(&mut is_unlinked) => {
                continue;
            }
            Event::Start(Tag::CodeBlock(_)) => is_literal = true,
            Event::End(TagEnd::Heading(_) | TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => {
                is_literal = false
            }
            Event::Text(text) if !is_literal => {
                out.extend(with_links(text, &address_of));
                continue;
            }
            _ => {}
        }
        out.push(event);
    }
    let mut page = String::new();
    html::push_html(&mut page, out.into_iter());
    page
}

fn with_links(text: &str, address_of: impl Fn(&str) -> Option<String>) -> Vec<Event<'static>> {
    let is_gap = |it: char| !it.is_alphanumeric() && it != '-';
    let parts = text.split_inclusive(is_gap).flat_map(|part| {
        let (word, gap) = part.split_at(part.trim_end_matches(is_gap).len());
        let link = |address| format!("<a class=id href=\"{address}\">{word}</a>");
        let word = match address_of(word) {
            Some(address) => Event::InlineHtml(link(address).into()),
            None => Event::Text(word.to_owned().into()),
        };
        [word, Event::Text(gap.to_owned().into())]
    });
    parts.collect()
}

/// As GitHub makes it, so that one link works in both places.
fn anchor(heading: &[Event<'_>]) -> CowStr<'static> {
    let inside =
        heading.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let text = String::from_iter(inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.to_lowercase().replace(' ', "-")),
        _ => None,
    }));
    text.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "").into()
}
