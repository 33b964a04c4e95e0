//! Statements that keep pointers in private memory, or that reach bytes through unions and misaligned pointers.

use super::{Generator, Intent, Number};

/// The types and the helpers that these statements need. A plain kernel must declare that it accesses misaligned values.
pub(super) const DEFINITIONS: &str = "#ifdef PLAIN
#define LOOSE __attribute__((aligned(1), may_alias))
#else
#define LOOSE
#endif
typedef int LOOSE LooseInt;
typedef long2 LOOSE LooseLong2;
typedef struct { int pitch[2]; global int *data; int *mine; } View;
typedef union { uchar low; short halves[3]; int4 all; } Uneven;
global int *cell(const View *view, int at) { return view->data + at; }
View moved(View view, int by) { view.data += by; return view; }
int take(global int **cursor) { return *(*cursor)++; }
Item item_of(int first) { Item item = { 1, { first, 7 } }; return item; }
";

impl Generator {
    pub(super) fn storage_statement(&mut self, depth: u32) -> String {
        let body = match self.rng.u8(..7) {
            0 | 1 => self.view(depth),
            2 => self.array_of_pointers(depth),
            3 => self.cursor(depth),
            4 => self.uneven_union(depth),
            5 => self.misaligned_access(depth),
            _ => self.temporary(depth),
        };
        format!("{{ {body} }}")
    }

    /// An index below `len` in a full expression of its own, unless the kernel is hostile.
    fn own_index(&mut self, len: usize, depth: u32) -> String {
        self.start_full_expression();
        self.index(len, depth)
    }

    /// Statements whose meaning is the checker's own, so that only a checked kernel may run them. They end in a fault,
    /// which keeps the results from being compared.
    fn only_if_checked(&mut self, statements: &str) -> String {
        match self.intent == Intent::Hostile && self.one_in(2) {
            true => format!("\n#ifndef PLAIN\n{statements} x[-99] = 0;\n#endif\n"),
            false => String::new(),
        }
    }

    fn view(&mut self, depth: u32) -> String {
        let data = self.global_pointer(depth);
        let [by, at, mine] = [1, 4, 4].map(|len| self.own_index(len, depth));
        let word = self.rng.usize(2..6);
        let noise = self.pick(&["a", "b", "1 << 12", "3 << 12", "-1"]);
        let forgery = self.only_if_checked(&format!(
            "view.pitch[{word} + (a & 1)] ^= {noise}; *view.data = 1; *view.mine = 2;"
        ));
        format!(
            "View view = {{ {{ 1, 2 }}, {data}, own }}; view = moved(view, {by});{forgery} \
             *cell(&view, {at}) ^= 9; n1 += view.mine[{mine}]; view.mine[1] ^= 3;"
        )
    }

    fn array_of_pointers(&mut self, depth: u32) -> String {
        let first = self.global_pointer(depth);
        let [written, read, at] = [3, 3, 4].map(|len| self.own_index(len, depth));
        let dead = self.only_if_checked(
            "int *kept[1]; { int gone[2] = { a, b }; kept[0] = gone; } kept[0][1] = 1;",
        );
        format!(
            "global int *rows[3] = {{ {first}, p, x }}; rows[{written}] = q;{dead} \
             global int *row = rows[{read}]; row[{at}] ^= 5;"
        )
    }

    fn cursor(&mut self, depth: u32) -> String {
        let start = self.global_pointer(depth);
        let count = self.own_index(5, 0);
        format!(
            "global int *cursor = {start}; int count = {count}; \
             for (int t = 0; t < count && t < 24; t++) n1 += take(&cursor);"
        )
    }

    fn uneven_union(&mut self, depth: u32) -> String {
        let value = self.number(Number::INT, depth);
        let at = self.own_index(4, depth);
        let unset = self
            .only_if_checked("Uneven few; few.low = a; x[few.all.z] = 1; own[few.halves[b]] = 2;");
        format!(
            "Uneven u = {{ .all = (int4)({value}) }}, other = u; other.low = 3;{unset} \
             n1 += other.low + u.halves[2] + u.all[({at}) & 3];"
        )
    }

    fn misaligned_access(&mut self, depth: u32) -> String {
        let [written, read] = [21, 9].map(|len| self.own_index(len, depth));
        format!(
            "uchar raw[24] = {{ 1, 2, 3 }}; *(LooseInt *)(raw + {written}) = a; \
             long2 both = *(LooseLong2 *)(raw + {read}); n1 += (uint)both.x ^ (uint)(both.y >> 32);"
        )
    }

    /// Indexes a struct that a call returns, or a compound literal.
    fn temporary(&mut self, depth: u32) -> String {
        match self.rng.bool() {
            true => format!("n1 += item_of(a).pair[({}) & 1];", self.own_index(2, depth)),
            false => format!("n1 += (int[]){{ a, b, 5 }}[{}];", self.own_index(3, depth)),
        }
    }
}
