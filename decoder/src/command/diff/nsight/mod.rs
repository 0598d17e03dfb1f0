//! Reads `nsys stats -r nvtx_sum -f csv`, and what `report` or a spreadsheet writes in its place.
//!
//! No CSV library can. Nsight puts a name in quotes only if it has a comma, and leaves its quotes and
//! line breaks as they are. The name is the last column, so it is all that the others leave.

mod names;

pub use names::{Listed, resolve};

use super::Measured;
use crate::command::config::encoding;
use crate::command::units;
use crate::decode::Trend;
use crate::input::Input;
use crate::report::Kind;
use crate::text;
use anyhow::{Context, Result, bail, ensure};

/// The heading is among the first so many bytes.
const HEAD_BYTES: u64 = 64 << 10;
const LONGEST_FILE: u64 = 64 << 20;

/// Nothing, if the input is no report of Nsight's.
pub fn read(input: &Input) -> Result<Option<Vec<Listed>>> {
    // UTF-16 without its mark is recognised too, so that it is refused for that.
    let head = encoding::decode(&input.head(HEAD_BYTES)?).0.replace('\0', "");
    if !head.lines().any(|it| Heading::find(it).is_some()) {
        return Ok(None);
    }
    ensure!(input.length <= Some(LONGEST_FILE), "a CSV file may have {} MiB", LONGEST_FILE >> 20);
    let bytes = input.head(LONGEST_FILE)?;
    let (mut source, problem) = encoding::decode(&bytes);
    if problem.is_some() {
        ensure!(!bytes.contains(&0), "this {}", encoding::SAVE_AGAIN);
        // A name is whatever bytes its program gave.
        source = encoding::decode(text::from_bytes(&bytes).as_bytes()).0;
    }
    parse(&source).map(Some)
}

struct Heading {
    separator: char,
    /// Whether a space follows each.
    is_padded: bool,
    /// In lower case and without their units, each with the nanoseconds in its unit.
    columns: Vec<(String, Option<f64>)>,
}

/// A row's line number, and its text with any further lines of its name.
type Record = (usize, String);

fn parse(source: &str) -> Result<Vec<Listed>> {
    let mut lines = (1..).zip(source.lines());
    let heading = lines.find_map(|(_, line)| Heading::find(line)).context("it has no heading")?;
    let (range, style) = (heading.place("range"), heading.place("style"));
    let (Some(range), Some(_)) = (range, style) else {
        bail!("this is another of Nsight's reports. Give that of `nsys stats -r nvtx_sum -f csv`");
    };
    let is_another = |(_, line): &(usize, &str)| {
        Heading::find(line).is_some_and(|it| it.place("style").is_some())
    };
    if let Some((number, _)) = lines.clone().find(is_another) {
        bail!("line {number}: a second nvtx_sum begins here. Give one at a time");
    }
    let records = heading.records(lines)?;
    let fields = records.iter().map(|(_, record)| heading.split(record));
    let names = fields.clone().filter_map(|fields| fields.get(range).copied());
    let is_raw =
        source.contains("nvtx_sum.py]") || names.into_iter().any(|it| unquoted(it).is_none());
    let rows = fields.zip(&records).map(|(fields, (number, _))| {
        heading.row(&fields, *number, is_raw).with_context(|| format!("line {number}"))
    });
    let mut rows: Vec<_> = rows.collect::<Result<_>>()?;
    let last = rows.last_mut().context("it has a heading, but no range")?;
    last.is_unended = !source.ends_with('\n');
    Ok(rows)
}

impl Heading {
    fn find(line: &str) -> Option<Self> {
        [',', ';', '\t'].into_iter().find_map(|separator| {
            let column = |title: &str| {
                let title = title.trim().trim_matches('"').trim().to_lowercase();
                let (name, unit) = title.split_once('(').unwrap_or((&title, "ns"));
                let unit_ns = units::unit_ns(unit.trim_end_matches(')'));
                (name.trim().to_owned(), unit_ns.map(|it| it as f64))
            };
            let is_padded = line.contains(&format!("{separator} "));
            let heading =
                Self { separator, is_padded, columns: line.split(separator).map(column).collect() };
            heading.place("total time").and(heading.place("instances")).map(|_| heading)
        })
    }

    /// Older versions spell some out: "Minimum", "Median".
    fn place(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|(title, _)| title.starts_with(name))
    }

    /// Up to the next report, if there is one.
    fn records<'a>(&self, lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Vec<Record>> {
        let (mut records, mut gap) = (Vec::<Record>::new(), 0);
        for (number, line) in lines {
            let fields = self.split(line);
            let is_row = fields.len() == self.columns.len()
                || (fields.len() > 1 && figure(fields[0], true).is_some());
            let is_quoted = |(_, record): &Record| {
                let name = self.split(record).pop();
                name.is_some_and(|it| it.starts_with('"') && !it[1..].ends_with('"'))
            };
            match records.last_mut() {
                _ if line.trim_matches([self.separator, ' ', '"']).is_empty() && line != "\"" => {
                    gap += 1
                }
                _ if line.starts_with("Processing [") || Self::find(line).is_some() => break,
                _ if is_row => {
                    records.push((number, line.into()));
                    gap = 0;
                }
                Some(record) if gap == 0 || is_quoted(record) => {
                    record.1 += &("\n".repeat(1 + std::mem::take(&mut gap)) + line);
                }
                _ => bail!(
                    "line {number}: \"{}\" is no row of nvtx_sum. Delete it",
                    text::printable(line)
                ),
            }
        }
        Ok(records)
    }

    /// With their quotes. The last column takes all that is left.
    fn split<'a>(&self, record: &'a str) -> Vec<&'a str> {
        let mut is_quoted = false;
        let separates = |c| {
            is_quoted ^= c == '"';
            c == self.separator && !is_quoted
        };
        let fields = record.splitn(self.columns.len(), separates);
        fields.map(|field| if self.is_padded { field.trim() } else { field }).collect()
    }

    /// A time is in nanoseconds. Nothing, if the column is missing or empty.
    fn number(&self, fields: &[&str], name: &str) -> Result<Option<f64>> {
        let Some(place) = self.place(name).filter(|at| !bare(fields[*at]).is_empty()) else {
            return Ok(None);
        };
        let unit_ns =
            self.columns[place].1.with_context(|| format!("{name} is in no known unit"))?;
        let Some(figure) = figure(fields[place], unit_ns == 1.0) else {
            let shown = text::printable(bare(fields[place]));
            bail!("\"{shown}\" is no number, in the column {name}");
        };
        Ok(Some(figure * unit_ns))
    }

    fn row(&self, fields: &[&str], line: usize, is_raw: bool) -> Result<Listed> {
        let (has, wanted) = (fields.len(), self.columns.len());
        ensure!(has == wanted, "it has {has} of the heading's {wanted} columns");
        let field = |name| Some(fields[self.place(name)?]);
        let required = |name| {
            self.number(fields, name)?
                .with_context(|| format!("the column {name} is missing or empty"))
        };
        let kind = match bare(field("style").unwrap_or_default()).to_lowercase().as_str() {
            "pushpop" => Kind::PushPop,
            "startend" => Kind::StartEnd,
            other => bail!(
                "the style is \"{}\", and neither PushPop nor StartEnd",
                text::printable(other)
            ),
        };
        let (total_ns, count) = (required("total time")?, required("instances")?);
        let (min_ns, max_ns) = (required("min")?, required("max")?);
        // Rounding explains a little, and a misread separator a thousandfold.
        let is_sound = count >= 1.0
            && count.fract() == 0.0
            && (min_ns / 2.0..=2.0 * max_ns).contains(&(total_ns / count));
        ensure!(
            is_sound,
            "its total over its instances is not between its min and max: check the separators in its numbers"
        );
        // Whoever wrote the file has put a name with a comma in quotes.
        let range = field("range").unwrap_or_default().trim_end_matches(self.separator);
        ensure!(
            range.starts_with('"') || !range.contains(self.separator),
            "it has more columns than the heading"
        );
        let raw =
            || inside_quotes(range).filter(|name| name.contains(',')).unwrap_or(range).to_owned();
        let text = unquoted(range).filter(|_| !is_raw).unwrap_or_else(raw);
        let id = names::guess(kind, &text);
        let row = Measured {
            logged_name: id.name.clone(),
            id,
            count: count as u64,
            total_ns: total_ns.round() as u64,
            mean_ns: total_ns / count,
            stddev_ns: Some(required("stddev")?),
            min_ns: min_ns.round() as u64,
            max_ns: max_ns.round() as u64,
            p50_ns: self.number(fields, "med")?.map(|nanos| nanos.round() as u64),
            p99_ns: None,
            per_second: None,
            buckets: Vec::new(),
            trend: Trend::new(0),
        };
        Ok(Listed { row, text, line, is_quoted: inside_quotes(range).is_some(), is_unended: false })
    }
}

fn inside_quotes(field: &str) -> Option<&str> {
    field.strip_prefix('"')?.strip_suffix('"')
}

/// The text of a field that is quoted as CSV requires.
fn unquoted(field: &str) -> Option<String> {
    match inside_quotes(field) {
        Some(inside) => {
            (!inside.replace("\"\"", "").contains('"')).then(|| inside.replace("\"\"", "\""))
        }
        None => (!field.contains('"')).then(|| field.into()),
    }
}

fn bare(field: &str) -> &str {
    field.trim().trim_matches('"').trim()
}

/// With a decimal point or comma. Nanoseconds have one decimal at most, so there a mark before three
/// digits is one between thousands.
fn figure(field: &str, may_be_grouped: bool) -> Option<f64> {
    let text = bare(field).replace([' ', '\u{a0}', '\u{202f}', '\'', '’'], "");
    let mut groups = text.split([',', '.']);
    let mut plain = groups.next()?.to_owned();
    for group in groups {
        let is_thousands =
            may_be_grouped && group.len() == 3 && group.bytes().all(|it| it.is_ascii_digit());
        plain += &format!("{}{group}", if is_thousands { "" } else { "." });
    }
    plain.parse().ok().filter(|figure: &f64| figure.is_finite() && *figure >= 0.0)
}
