//! The package's HTML. Each file of the checkout that a page links to becomes a page too, so the
//! package can be read without the checkout.

mod generated;
pub mod markdown;
mod trace_page;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::measure::Criterion;
use super::measure::coverage::Gaps;
use super::stamp::Stamp;
use super::trace::Trace;
use super::trace::evidence::Run;
use crate::root;

pub struct Contents<'a> {
    pub trace: &'a Trace,
    pub run: &'a Run<'a>,
    pub stamp: &'a Stamp,
    pub criteria: &'a [Criterion],
    pub uncovered: &'a Gaps,
}

struct Site<'a> {
    out: &'a Path,
    contents: &'a Contents<'a>,
    linked: BTreeSet<String>,
}

pub fn write(out: &Path, contents: &Contents<'_>) -> Result<()> {
    let mut site = Site { out, contents, linked: BTreeSet::new() };
    fs::write(out.join("style.css"), include_str!("style.css"))?;
    site.markdown("index", &generated::front(contents))?;
    site.markdown("trace", &trace_page::page(contents.trace, contents.run))?;
    site.markdown("unsafe", &generated::unsafe_inventory(contents.trace))?;
    for criterion in contents.criteria {
        site.markdown(criterion.id, &generated::criterion(criterion, contents.stamp))?;
    }
    let mut written = BTreeSet::new();
    while let Some(path) = site.linked.difference(&written).next().cloned() {
        let text = fs::read_to_string(root().join(&path)).context(path.clone())?;
        if path.ends_with(".md") {
            site.markdown(&path, &generated::fill_in(&text, contents.trace)?)?;
        } else {
            site.page(&path, &site.listing(&path, &text))?;
        }
        written.insert(path);
    }
    Ok(())
}

fn way_up(page: &str) -> String {
    "../".repeat(page.matches('/').count())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

impl Site<'_> {
    fn markdown(&mut self, page: &str, text: &str) -> Result<()> {
        let (up, trace) = (way_up(page), self.contents.trace);
        let relink = |link: &str| match markdown::resolve(page, link) {
            // The package has no pages for folders and pictures.
            Some((path, _))
                if path.ends_with(".svg")
                    || path.ends_with(".png")
                    || root().join(&path).is_dir() =>
            {
                None
            }
            Some((path, anchor)) if root().join(&path).is_file() => {
                let address = format!("{up}{path}.html{anchor}");
                self.linked.insert(path);
                Some(address)
            }
            _ => Some(link.into()),
        };
        let item = |word: &str| trace.node(word).map(|_| format!("{up}trace.html#{word}"));
        let body = markdown::to_html(text, relink, item);
        self.page(page, &body)
    }

    fn listing(&self, path: &str, text: &str) -> String {
        let lines = text.lines().zip(1..).map(|(line, number)| {
            let gap = self.contents.uncovered.get(&(path.into(), number));
            let gap = gap.map(|gap| format!("  <b class=bad>{gap}</b>")).unwrap_or_default();
            format!("<span id=L{number}><i>{number:4}</i>  {}{gap}\n</span>", escape(line))
        });
        format!("<h1>{path}</h1><pre class=listing>{}</pre>", String::from_iter(lines))
    }

    fn page(&self, page: &str, body: &str) -> Result<()> {
        let (up, Stamp { commit, is_clean, .. }) = (way_up(page), self.contents.stamp);
        let changes = if *is_clean { "" } else { ", with changes" };
        let html = format!(
            "<!doctype html><html lang=en><meta charset=utf-8><title>Rangekeeper: {page}</title>\
             <link rel=stylesheet href={up}style.css><nav><a href={up}index.html>Evidence</a> \
             <a href={up}cert/manual.md.html>Safety manual</a> <a href={up}trace.html>Trace</a> \
             <span>{commit:.12}{changes}</span></nav><main>{body}</main></html>\n"
        );
        let file = self.out.join(format!("{page}.html"));
        fs::create_dir_all(file.parent().context("a page has a folder")?)?;
        Ok(fs::write(file, html)?)
    }
}
