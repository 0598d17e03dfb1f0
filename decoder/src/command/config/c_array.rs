//! A compiled configuration as C source, for a program that reads no file.

const BYTES_IN_A_LINE: usize = 16;

/// For the command line.
pub fn identifier(name: &str) -> Result<String, &'static str> {
    let is_valid = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_valid.then(|| name.into()).ok_or("a C name has letters, digits and _, and no digit first")
}

pub fn write(name: &str, compiled: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        let cells: Vec<_> = bytes.iter().map(|byte| format!("0x{byte:02x},")).collect();
        format!("    {}\n", cells.join(" "))
    };
    let lines: String = compiled.chunks(BYTES_IN_A_LINE).map(line).collect();
    format!(
        "/* Made by `rangekeeper compile`. Call rangekeeper_configure({name}, sizeof {name}). */\n\
         static const unsigned char {name}[{}] = {{\n{lines}}};\n",
        compiled.len()
    )
}
