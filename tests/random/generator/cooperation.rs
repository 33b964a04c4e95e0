//! Statements in which work-items meet, and inline assembly. None of them makes a result depend on the local size.
//!
//! Only some work-items may reach such a statement, which C does not allow. So the plain kernel computes the same by itself.

use super::{Generator, Number};

pub(super) const DEFINITIONS: &str = "#ifdef PLAIN
#define MEET(call, same) (same)
#else
#define MEET(call, same) (call)
#endif
#define OWN get_sub_group_local_id()
#ifdef __NV_CL_C_VERSION
constant int2 STEPS[2] = { (int2)(-3, 6), (int2)(4, -5) };
#else
constant int2 STEP = (int2)(1, -2) * 3;
constant int2 STEPS[2] = { -STEP, STEP + 1 };
#endif
";

impl Generator {
    /// Two statements with a barrier or a collective function between them, which only some work-items run. A kernel may
    /// have one of these, so that no work-item passes one by and reaches another.
    pub(super) fn meeting(&mut self) -> String {
        let mut meetings = vec![
            "MEET(barrier(CLK_LOCAL_MEM_FENCE), (void)0);".to_owned(),
            "if (state & 8) return; MEET(barrier(CLK_GLOBAL_MEM_FENCE), (void)0);".to_owned(),
        ];
        if self.dialect.has_sub_groups {
            let source = if self.is_reckless() { "n1 + b" } else { "0" };
            meetings.extend([
                "n1 += MEET(sub_group_reduce_max(a), a);".to_owned(),
                "n1 += MEET(sub_group_all(1), 1);".to_owned(),
                format!("n1 += 0 * MEET(sub_group_broadcast(n0, {source}), 0);"),
            ]);
        }
        let meeting = self.pick(&meetings);
        let [before, after] = [(); 2].map(|()| self.statement(1));
        format!("if ((state ^ state >> 7) & 1) {{\n{before}{meeting}\n{after}}}\n")
    }

    /// A statement that uses an extension if the device has one, and that any work-items may run.
    pub(super) fn extension_statement(&mut self, depth: u32) -> String {
        let value = self.number(Number::UINT, depth);
        let stray = if self.is_reckless() { "a" } else { "0" };
        match self.rng.u8(..4) {
            0 if self.dialect.has_sub_groups => {
                let call = self.pick(&[
                    "sub_group_shuffle(own, OWN + ",
                    "sub_group_shuffle_xor(own, ",
                ]);
                format!("{{ uint own = {value}; n1 += MEET({call}{stray}), own); }}")
            }
            1 if self.dialect.has_block_reads => format!(
                "n1 += MEET(intel_sub_group_block_read((global uint *)p + {stray} - OWN), p[{stray}]);"
            ),
            2 if self.dialect.has_ptx => {
                let width = if self.is_reckless() { 9 } else { 4 };
                format!(
                    "{{ uint at; asm(\"bfe.u32 %0, %1, 3, {width};\" : \"=r\"(at) : \"r\"({value})); x[at] ^= 1; }}"
                )
            }
            _ => format!("n1 += STEPS[{stray} + ({value} & 1)].y;"),
        }
    }
}
