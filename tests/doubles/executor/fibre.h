// Stacks that take turns on one thread. A fibre is the stack pointer at which it stopped.
#pragma once

using Fibre = void *;

// `entry` never returns. The stack lasts as long as the process.
Fibre make_fibre(void (*entry)());

extern "C" void switch_fibre(Fibre *from, Fibre to);
