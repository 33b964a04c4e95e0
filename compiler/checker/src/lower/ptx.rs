//! The instructions of NVIDIA's PTX that only compute in registers, and have a result for all operands.

/// The instructions that are accepted, without their modifiers.
const INSTRUCTIONS: &str = "add addc sub subc mul mad madc mul24 mad24 sad abs neg min max and or xor not cnot \
    shl shr shf lop3 prmt bfe bfi bfind brev popc clz dp2a dp4a mov cvt";

/// The modifiers that may follow an instruction's name.
const MODIFIERS: &str = "cc lo hi wide sat l r wrap clamp shiftamt f4e b4e rc8 ecl ecr rc16 \
    b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64";

/// What stands for one of the operands that a template names by number.
pub(super) enum Operand {
    /// A register, by its number in the emitted statement. The outputs have the lowest numbers.
    Register(usize),
    Constant(i128),
}

/// Reads the template of an `asm` statement, and writes it anew from the words above, so that nothing else can be in it. Only
/// the first `outputs` registers may be written.
///
/// # Errors
/// The part of the template that is not accepted.
pub(super) fn rewrite(
    template: &str,
    operands: &[Operand],
    outputs: usize,
) -> Result<String, String> {
    let mut text = String::new();
    for instruction in template.split(';') {
        let instruction = without_scope(instruction);
        if !instruction.is_empty() {
            let written = rewrite_instruction(instruction, operands, outputs);
            text += &written.ok_or_else(|| instruction.to_owned())?;
        }
    }
    Ok(text.trim_end().to_owned())
}

/// Removes the braces ahead of an instruction. They only limit the scope of declarations, which are not accepted.
fn without_scope(instruction: &str) -> &str {
    let is_brace_or_space = |c: char| matches!(c, '{' | '}') || c.is_whitespace();
    instruction.trim_start_matches(is_brace_or_space).trim_end()
}

fn rewrite_instruction(instruction: &str, operands: &[Operand], outputs: usize) -> Option<String> {
    let (opcode, list) = instruction.split_once(char::is_whitespace)?;
    let is_in = |words: &str, word: &str| words.split_whitespace().any(|it| it == word);
    let mut words = opcode.split('.');
    if !is_in(INSTRUCTIONS, words.next()?) || !words.all(|word| is_in(MODIFIERS, word)) {
        return None;
    }
    let mut written = Vec::new();
    // The first operand is the destination. It may be a vector of registers in braces, as may a source.
    let mut is_destination = true;
    let mut is_in_vector = false;
    for operand in list.split(',').map(str::trim) {
        let (open, operand) = operand
            .strip_prefix('{')
            .map_or(("", operand), |it| ("{", it));
        let (close, operand) = operand
            .strip_suffix('}')
            .map_or(("", operand), |it| ("}", it));
        if is_in_vector && !open.is_empty() || !is_in_vector && open.is_empty() && !close.is_empty()
        {
            return None;
        }
        is_in_vector = (is_in_vector || !open.is_empty()) && close.is_empty();
        let word = match operand.trim().strip_prefix('%') {
            Some(number) => match *operands.get(number.parse::<usize>().ok()?)? {
                Operand::Register(number) if number < outputs || !is_destination => {
                    format!("%{number}")
                }
                Operand::Constant(value) if !is_destination => value.to_string(),
                Operand::Register(_) | Operand::Constant(_) => return None,
            },
            None if is_destination || !is_integer(operand.trim()) => return None,
            None => operand.trim().to_owned(),
        };
        written.push(format!("{open}{word}{close}"));
        is_destination &= is_in_vector;
    }
    (!is_in_vector).then(|| format!("{opcode} {}; ", written.join(", ")))
}

fn is_integer(word: &str) -> bool {
    let digits = word.trim_start_matches('-').trim_end_matches('U');
    let (digits, radix) = digits
        .strip_prefix("0x")
        .map_or((digits, 10), |it| (it, 16));
    !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix))
}
