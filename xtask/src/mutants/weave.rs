//! Writes many mutants into one source, so that one build serves for all of them.
//!
//! A site is the least expression or body around a change that can stand alone. It becomes a `match` with an arm for the
//! original and one for each mutant, and `tests/programs/switches.c` says at run time which is to run.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use anyhow::{Context, Result};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Signature};

use super::list::{List, Mutant};

/// Where a mutant is, and the number that chooses it there.
#[derive(Clone, Copy)]
pub struct Switch {
    pub site: usize,
    pub arm: u8,
}

struct Site {
    number: usize,
    span: Range<usize>,
    mutants: Vec<usize>,
}

pub struct Weave<'a> {
    list: &'a List,
    /// By file, in the order of their starts, and the outer one first.
    sites: BTreeMap<&'a str, Vec<Site>>,
    pub site_count: usize,
    /// A mutant in a constant or a `const fn` has none, nor one that has been taken out.
    pub switches: Vec<Option<Switch>>,
}

/// A file's text, and the mutants that each of some parts of it has come from.
#[derive(Default)]
pub struct Woven {
    pub text: String,
    parts: Vec<(Range<usize>, Vec<usize>)>,
}

impl Woven {
    /// The mutants that an error at this byte may be due to.
    pub fn blame(&self, byte: usize) -> &[usize] {
        let around = self.parts.iter().filter(|it| it.0.contains(&byte) && !it.1.is_empty());
        around.min_by_key(|it| it.0.len()).map_or(&[], |it| &it.1)
    }
}

impl<'a> Weave<'a> {
    pub fn new(list: &'a List) -> Result<Self> {
        let switches = vec![None; list.mutants.len()];
        let mut this = Self { list, sites: BTreeMap::new(), site_count: 0, switches };
        for (file, source) in &list.sources {
            let mut places = Places::default();
            places.visit_file(&syn::parse_file(source).with_context(|| file.clone())?);
            // Each body is a site, to take the blame for what is in no other.
            let key = |span: &Range<usize>| (span.start, std::cmp::Reverse(span.end));
            let mut sites = BTreeMap::from_iter(places.bodies.iter().map(|it| (key(it), vec![])));
            for (index, mutant) in list.mutants.iter().enumerate().filter(|it| it.1.file == *file) {
                if let Some(span) = places.around(mutant) {
                    sites.entry(key(span)).or_default().push(index);
                }
            }
            for ((start, end), mutants) in sites {
                let site = this.site_count;
                for (place, mutant) in mutants.iter().enumerate() {
                    this.switches[*mutant] = Some(Switch { site, arm: (place + 1).try_into()? });
                }
                let site = Site { number: site, span: start..end.0, mutants };
                this.sites.entry(file).or_default().push(site);
                this.site_count += 1;
            }
        }
        Ok(this)
    }

    pub fn sites_in(&self, file: &str) -> impl Iterator<Item = usize> {
        self.sites.get(file).into_iter().flatten().map(|site| site.number)
    }

    pub fn file(&self, file: &str) -> Woven {
        let (source, mut woven) = (&self.list.sources[file], Woven::default());
        let sites = self.sites.get(file).map_or(&[][..], Vec::as_slice);
        self.write(source, 0..source.len(), sites, &mut woven);
        woven
    }

    /// `sites` are those in this part.
    fn write(&self, source: &str, mut part: Range<usize>, mut sites: &[Site], out: &mut Woven) {
        // Each copy of a call would take the copies in its function along.
        let plain = |text: &str| text.replace("#[inline(always)]", "#[inline]");
        while let [site, rest @ ..] = sites {
            let inner;
            (inner, sites) =
                rest.split_at(rest.partition_point(|it| it.span.start < site.span.end));
            out.text += &plain(&source[part.start..site.span.start]);
            let start = out.text.len();
            if site.mutants.iter().any(|it| self.switches[*it].is_some()) {
                self.write_match(source, site, inner, out);
            } else {
                self.write(source, site.span.clone(), inner, out);
            }
            let all = [site].into_iter().chain(inner).flat_map(|it| it.mutants.iter().copied());
            let all = all.filter(|it| self.switches[*it].is_some());
            out.parts.push((start..out.text.len(), all.collect()));
            part.start = site.span.end;
        }
        out.text += &plain(&source[part]);
    }

    fn write_match(&self, source: &str, site: &Site, inner: &[Site], out: &mut Woven) {
        const DECLARATION: &str = "unsafe extern \"C\" { safe fn mutant_at(site: u32) -> u8; }";
        let _ = write!(out.text, "{{ {DECLARATION} match mutant_at({}) {{ 0 => (", site.number);
        self.write(source, site.span.clone(), inner, out);
        out.text += ")";
        for index in &site.mutants {
            let Some(Switch { arm, .. }) = self.switches[*index] else { continue };
            let start = out.text.len();
            let text = self.list.mutants[*index].apply(source, site.span.clone());
            let _ = write!(out.text, ", {arm} => ({text})");
            out.parts.push((start..out.text.len(), vec![*index]));
        }
        out.text += ", _ => loop {} } }";
    }
}

/// What can be a site. Nothing can that the compiler evaluates.
#[derive(Default)]
struct Places {
    bodies: Vec<Range<usize>>,
    expressions: Vec<Range<usize>>,
}

impl Places {
    fn around(&self, Mutant { span, .. }: &Mutant) -> Option<&Range<usize>> {
        let all = self.bodies.iter().chain(&self.expressions);
        all.filter(|it| it.start <= span.start && span.end <= it.end).min_by_key(|it| it.len())
    }

    fn function(&mut self, signature: &Signature, body: &Block) {
        if signature.constness.is_none() {
            self.bodies.push(body.span().byte_range());
            self.visit_block(body);
        }
    }

    /// Another operator may bind differently, so only a whole chain of them stands alone. Says whether it has a `let`.
    fn operand(&mut self, expression: &Expr) -> bool {
        match expression {
            Expr::Binary(it) => self.operand(&it.left) | self.operand(&it.right),
            Expr::Unary(it) => self.operand(&it.expr),
            Expr::Cast(it) => self.operand(&it.expr),
            Expr::Let(it) => {
                self.visit_expr(&it.expr);
                true
            }
            _ => {
                self.visit_expr(expression);
                false
            }
        }
    }
}

impl Visit<'_> for Places {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Const(_) | Expr::Path(_) => {}
            Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Let(_) => {
                if !self.operand(expression) {
                    self.expressions.push(expression.span().byte_range());
                }
            }
            _ => {
                self.expressions.push(expression.span().byte_range());
                visit::visit_expr(self, expression);
            }
        }
    }

    fn visit_expr_repeat(&mut self, it: &syn::ExprRepeat) {
        self.visit_expr(&it.expr);
    }

    fn visit_item_fn(&mut self, it: &syn::ItemFn) {
        self.function(&it.sig, &it.block);
    }

    fn visit_impl_item_fn(&mut self, it: &syn::ImplItemFn) {
        self.function(&it.sig, &it.block);
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        it.default.iter().for_each(|body| self.function(&it.sig, body));
    }

    fn visit_item_const(&mut self, _: &syn::ItemConst) {}
    fn visit_item_static(&mut self, _: &syn::ItemStatic) {}
    fn visit_impl_item_const(&mut self, _: &syn::ImplItemConst) {}
    fn visit_trait_item_const(&mut self, _: &syn::TraitItemConst) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_variant(&mut self, _: &syn::Variant) {}
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const SOURCE: &str = "const TEN: u32 = 5 + 5;
fn f(x: Option<u32>) -> u32 { if let Some(x) = x && x > 1 { TEN - x * (x >> 1) } else { 0 } }
fn main() { print!(\"{} \", f(Some(4))); }
#[unsafe(no_mangle)] extern \"C\" fn mutant_at(site: u32) -> u8 {
    std::env::var(format!(\"SITE{site}\")).map_or(0, |arm| arm.parse().unwrap())
}";

    fn list() -> List {
        let changes = [("+", "-"), ("> 1", "< 1"), ("*", "+"), ("-", "+"), (">>", "<<")];
        let mutants = changes.map(|(old, new)| {
            let start = SOURCE.find(&format!(" {old} ")).unwrap() + 1;
            let (name, file, replacement) = (String::new(), "a.rs".into(), new.into());
            Mutant { name, file, span: start..start + old.len(), function: None, replacement }
        });
        let (woven, _) = SOURCE.split_once("#[unsafe").unwrap();
        List { mutants: mutants.into(), sources: [("a.rs".into(), woven.into())].into() }
    }

    #[test]
    fn each_switch_gives_what_its_mutant_alone_would() {
        let (list, folder) = (list(), tempfile::tempdir().unwrap());
        let weave = Weave::new(&list).unwrap();
        let text = weave.file("a.rs").text + &SOURCE[list.sources["a.rs"].len()..];
        std::fs::write(folder.path().join("a.rs"), text).unwrap();
        let build = ["--edition=2024", "--cap-lints=allow", "-Coverflow-checks=off", "a.rs"];
        crate::run(Command::new("rustc").current_dir(&folder).args(build)).unwrap();
        let run = |switch: Option<Switch>| {
            let chosen = switch.map(|it| (format!("SITE{}", it.site), it.arm.to_string()));
            crate::run(Command::new(folder.path().join("a")).envs(chosen)).unwrap()
        };
        assert!(weave.switches[0].is_none(), "a constant cannot be switched");
        let results = String::from_iter(weave.switches.iter().map(|it| run(*it)));
        assert_eq!(results, format!("2 0 8 18 {} ", 10_u32.wrapping_sub(32)));
    }

    #[test]
    fn an_error_is_blamed_on_its_arm_or_else_on_all_of_its_site() {
        let list = list();
        let woven = Weave::new(&list).unwrap().file("a.rs");
        let blame = |text| woven.blame(woven.text.find(text).unwrap());
        assert_eq!(blame("<<"), [4]);
        assert_eq!(blame("TEN - x *"), [2, 3, 4]);
        assert_eq!(blame("5 + 5"), [0; 0]);
    }
}
