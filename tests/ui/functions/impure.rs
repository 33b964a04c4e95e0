use clbind::function;

#[function(expr = "x + get_global_id(0)")]
fn placed(x: u64) -> u64;

#[function(src = "void say(int x) { printf(\"%d\", x); } int loud(int x) { say(x); return x; }")]
fn loud(x: i32) -> i32;

#[function(src = "int waits(int x) { barrier(CLK_LOCAL_MEM_FENCE); return x; }")]
fn waits(x: i32) -> i32;

#[function(src = "int counts(int x) { static global int calls = 0; return calls++; }")]
fn counts(x: i32) -> i32;

#[function(src = "int shares(int x) { local int tile; return tile; }")]
fn shares(x: i32) -> i32;

fn main() {}
