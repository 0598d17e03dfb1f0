//! Parses TOML, and says how to mend the usual slips.

use super::problem::{Problem, line_at};
use toml::de::DeTable;

pub fn parse(source: &str) -> Result<DeTable<'_>, Problem> {
    let error = match DeTable::parse(source) {
        Ok(document) => return Ok(document.into_inner()),
        Err(error) => error,
    };
    let at = error.span().map_or(0, |span| span.start);
    let advice = advice(line_at(source, at).1.trim(), error.message());
    Err(Problem::new(at, format!("{}. {advice}", error.message())))
}

fn advice(line: &str, error: &str) -> String {
    let is_duplicate = error.contains("duplicate");
    let setting = line
        .split_once(['=', ':'])
        .map(|(key, value)| (key.trim(), value.split('#').next().unwrap_or_default().trim()));
    match setting {
        _ if line.contains(['“', '”', '„', '‘', '’']) => {
            "Use plain quotes: \"…\".".into()
        }
        _ if line.contains('\u{a0}') => "Replace the no-break space with a plain one.".into(),
        _ if is_duplicate && line.starts_with("[kernels") => "Keep one [kernels] table.".into(),
        _ if is_duplicate && line.starts_with('[') => {
            "Begin every entry with double brackets, such as [[range]].".into()
        }
        _ if is_duplicate => "Keep one, or begin a new entry above this line.".into(),
        Some((key, value)) if ["true", "false"].contains(&value.to_lowercase().as_str()) => {
            format!("Write {key} = {}.", value.to_lowercase())
        }
        Some((key @ ("min" | "max"), value))
            if value.contains(|c: char| c.is_ascii_digit())
                && value.chars().all(|c| c.is_ascii_digit() || "+-−., ".contains(c)) =>
        {
            format!(
                "Write a number as in {key} = -1000.5, with a digit on each side of a point; or a \
                 duration as in {key} = \"1.5 ms\"."
            )
        }
        Some((key, value)) if !value.is_empty() && !value.contains(['"', '\'', '[', '{']) => {
            format!("Write {key} = \"{value}\".")
        }
        _ => "A line of TOML reads key = \"value\", or [[range]], or # and a comment.".into(),
    }
}
