//! The analyser, on small programs whose bounds can be counted by hand.

use std::fs;

use rangekeeper_tests::{Build, Launch, must};
use xtask::bounds::{Bound, Image, derive, instructions_for};
use xtask::emulation::AARCH64;
use xtask::target::Target;

use crate::callgrind::Costs;
use crate::planted;

const X86: Option<&str> = None;
const A64: Option<&str> = Some(AARCH64);
const M4: Option<&str> = Some("thumbv7em-none-eabihf");

/// Each mark is one instruction.
const MARKS: &str = ".macro mark kind, id=0, amount=0; 9: nop; .pushsection .debug_rangekeeper,\"\",%progbits; \
    .4byte 9b, \\kind, \\id, \\amount; .popsection; .endm; .set ALLOW,1; .set TAKE,2; .set WAY,3; .set WITHIN,4; \
    .set OUTSIDE,5; .set END,6; .macro function name; .globl \\name; .type \\name,%function; \\name:; .endm; .text";

/// Of the function `f`. The program begins on line 2.
fn analyse(triple: Option<&str>, program: &str, ways: u32) -> Result<Bound, String> {
    let (target, folder) =
        (triple.map(Target::of).unwrap_or_default(), tempfile::tempdir().unwrap());
    let syntax = match triple {
        X86 => ".intel_syntax noprefix",
        A64 => "",
        _ => ".syntax unified; .cpu cortex-m4; .thumb",
    };
    let [source, object, image] = ["f.s", "f.o", "f"].map(|it| folder.path().join(it));
    fs::write(&source, format!("{MARKS}; {syntax}; function f\n{program}\n")).unwrap();
    must(xtask::run(target.tool("as").arg("-g").arg(source).arg("-o").arg(&object)));
    let bounds = derive(&must(Image::link(&target, &object, &image)), &["f"], ways);
    bounds.map(|mut all| all.remove(0)).map_err(|it| it.to_string())
}

#[track_caller]
fn instructions(triple: Option<&str>, program: &str) -> u128 {
    analyse(triple, program, 0).unwrap().instructions
}

#[track_caller]
fn assert_refused(triple: Option<&str>, program: &str, what: &str, line: u32) {
    let refusal = analyse(triple, program, 0).unwrap_err();
    assert!(refusal.contains(what) && refusal.contains(&format!("f.s:{line} ")), "{refusal}");
}

/// @relation(TIME-1, scope=function)
#[test]
fn the_longer_branch_counts_and_a_call_adds_its_function() {
    assert_eq!(
        instructions(
            X86,
            "jz 1f; nop; nop; call g; 1: ret; function g; nop; jmp h; function h; ret"
        ),
        8
    );
    assert_eq!(
        instructions(
            A64,
            "cbz x0, 1f; nop; nop; bl g; 1: ret; function g; nop; b h; function h; ret"
        ),
        8
    );
    assert_eq!(
        instructions(
            M4,
            "it eq; bxeq lr; nop; bl g; pop {pc}; function g; nop; b h; function h; bx lr"
        ),
        8
    );
}

/// @relation(TIME-1, scope=function)
#[test]
fn a_loop_counts_for_each_of_its_turns_and_an_inner_one_for_each_of_both() {
    let nested =
        "mark ALLOW,1,10; 1: mark TAKE,1,1; mark ALLOW,2,5; 2: mark TAKE,2,1; nop; IF 2b; IF 1b";
    for (triple, branch, back) in [(X86, "jnz", "ret"), (A64, "b.ne", "ret"), (M4, "bne", "bx lr")]
    {
        let program = format!("{}; {back}", nested.replace("IF", branch));
        assert_eq!(instructions(triple, &program), 1 + 10 * (2 + 5 * 3 + 1) + 1);
    }
}

#[test]
fn turns_that_are_shared_count_once_and_a_costly_one_takes_several() {
    let shared = "mark ALLOW,1,10; mark ALLOW,2,7; 1: mark TAKE,1,1; call g; jnz 1b; ret; \
    function g; 2: jz 3f; mark TAKE,2,1; nop; jmp 2b; 3: ret";
    assert_eq!(instructions(X86, shared), 2 + 10 * 5 + 7 * 4 + 1);
    let weighted = "mark ALLOW,1,12; 1: jz 2f; mark TAKE,1,4; .rept 13; nop; .endr; jmp 1b; 2: jc 3f; mark TAKE,1,2; jmp 1b; 3: ret";
    assert_eq!(instructions(X86, weighted), 1 + 3 * 16 + 3);
}

#[test]
fn one_declaration_has_its_own_price_in_each_function_that_uses_it() {
    let user =
        |work: u32| format!("mark ALLOW,1,10; 1: call take; .rept {work}; nop; .endr; jnz 1b; ret");
    let program = format!(
        "call g; call h; ret; function g; {}; function h; {}; function take; mark TAKE,1,1; ret",
        user(0),
        user(100)
    );
    assert_eq!(instructions(X86, &program), 3 + (2 + 10 * 4) + (2 + 10 * 104));
}

#[test]
fn a_marked_way_counts_only_where_it_is_asked_for() {
    let program = "jz 1f; mark WAY,2; nop; nop; 1: ret";
    assert_eq!([0, 1, 2].map(|ways| analyse(X86, program, ways).unwrap().instructions), [2, 2, 5]);
}

#[test]
fn a_copy_costs_by_its_constant_length_or_by_the_declared_one() {
    let constant =
        "mov rbx, [rip + memcpy@GOTPCREL]; mov edx, 100; call rbx; mov edx, 4096; call rbx; ret";
    assert_eq!(instructions(X86, constant), 6 + (64 + 25) + (64 + 4096));
    assert_eq!(instructions(A64, "mark WITHIN,0,10; bl memset; mark END; ret"), 4 + 64 + 2);
    assert_eq!(instructions(X86, "mov ecx, 20; rep stosb; ret"), 3 + 20);
    assert_refused(
        X86,
        "mov edx, 8; jz 1f; add edx, eax\n1: call memcpy; ret",
        "memcpy without a bound on its length",
        3,
    );
}

#[test]
fn a_loop_without_marks_has_the_turns_of_its_caller_or_those_of_a_retry() {
    let foreign = "mark WITHIN,0,9; call g; mark END; ret; function g; 1: nop; jnz 1b; ret";
    assert_eq!(instructions(X86, foreign), 4 + 10 * 2 + 1);
    assert_eq!(
        instructions(A64, "1: ldxr x1, [x0]; add x1, x1, 1; stxr w2, x1, [x0]; cbnz w2, 1b; ret"),
        3 * 4 + 1
    );
}

/// @relation(MEM-5, scope=function)
#[test]
fn the_stack_is_that_of_the_deepest_chain_of_calls() {
    let stack = |triple, program| analyse(triple, program, 0).unwrap().stack_bytes;
    let x86 = "push rbx; sub rsp, 96; call g; add rsp, 96; pop rbx; jmp h; function g; push rax; pop rax; ret; function h; ret";
    assert_eq!(stack(X86, x86), 8 + 8 + 96 + 8 + 8 + 128);
    let a64 = "stp x29, x30, [sp, -32]!; sub sp, sp, 1, lsl 12; bl g; add sp, sp, 1, lsl 12; ldp x29, x30, [sp], 32; ret; \
    function g; sub sp, sp, 16; add sp, sp, 16; ret";
    assert_eq!(stack(A64, a64), 32 + 4096 + 16);
    assert_eq!(
        stack(
            M4,
            "push {r4-r7, lr}; str r8, [sp, #-4]!; sub sp, #16; add sp, #16; ldr r8, [sp], #4; pop {r4-r7, pc}"
        ),
        40
    );
}

#[test]
fn a_cortex_m4_takes_the_cycles_of_its_manual() {
    let program = "push {r4, lr}; ldr r0, [sp]; ldr r1, [r0]; udiv r0, r0, r1; cbz r0, 1f; nop; 1: pop {r4, pc}";
    assert_eq!(analyse(M4, program, 0).unwrap().cycles, Some(3 + 2 + 4 + 12 + 4 + 6));
    assert_refused(M4, "wfi; bx lr", "without a known timing", 2);
}

/// @relation(TIME-1, scope=function)
#[test]
fn what_has_no_bound_is_refused_by_its_place() {
    for (triple, program, what) in [
        (X86, "nop\n1: nop; jnz 1b\nret", "a loop without a bound"),
        (A64, "nop\n1: ldr x1, [x0]; cbnz x1, 1b\nret", "a loop without a bound"),
        (X86, "mark ALLOW,1,5\n1: jz 2f; mark TAKE,1,1; 2: jnz 1b\nret", "a loop without a bound"),
        (X86, "nop\n1: mark ALLOW,1,5; mark TAKE,1,1; jnz 1b\nret", "a loop without a bound"),
        (X86, "call g; ret\nfunction g; jz 1f; call f; 1: ret", "a recursive call of f"),
        (X86, "nop\ncall [rdi]\nret", "not resolved"),
        (A64, "nop\nbr x1", "not resolved"),
        (M4, "nop\ntbb [pc, r0]", "not resolved"),
        (X86, "nop\nsub rsp, rax\nret", "without a fixed size"),
        (X86, "mark ALLOW,1,5\n1: mark TAKE,1,1; push rax; jnz 1b\nret", "the stack grows"),
    ] {
        assert_refused(triple, program, what, 3);
    }
    assert_refused(X86, "1: mark TAKE,1,1; jnz 1b; ret", "never allowed", 2);
}

#[test]
fn a_call_that_leaves_the_library_is_named() {
    let bound = analyse(X86, "mark OUTSIDE; call [rdi]; mark END; call getpid; ret", 0).unwrap();
    assert_eq!(
        (bound.instructions, Vec::from_iter(&bound.outside)),
        (5, vec![&"getpid".into(), &"your functions".into()])
    );
}

/// @relation(TIME-1, FM-6, scope=function)
#[test]
fn a_loop_that_is_planted_in_the_library_is_refused_by_its_line() {
    let (object, folder) =
        (planted::STRICT.with_extension("lines.o"), tempfile::tempdir().unwrap());
    let image = must(Image::link(&Target::default(), &object, &folder.path().join("image")));
    let refusal = derive(&image, &["rangekeeper_planted_loop"], 0).unwrap_err().to_string();
    let line =
        fs::read_to_string(xtask::root().join("ffi/src/exports/calls.rs")).unwrap().lines().count()
            + 5;
    assert!(
        refusal.contains("a loop without a bound")
            && refusal.contains(&format!("exports/calls.rs:{line}")),
        "{refusal}"
    );
}

/// The program labels each call with its length.
#[test]
fn this_machines_string_functions_keep_to_their_model() {
    let build = Build::new("cost/strings.c").args(["-O2", "-fno-builtin", "-Wl,-z,now"]);
    let costs = Costs::measure_with(Launch::new("valgrind"), &build, &["lengths"]).0;
    assert!(costs.len() > 20);
    for (label, cost) in costs {
        let (name, bytes) = label.split_once(':').unwrap();
        assert!(
            cost.instructions <= instructions_for(name, bytes.parse().unwrap()),
            "{label}: {cost:?}"
        );
    }
}
