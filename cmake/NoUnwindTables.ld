/* Nothing in the static binary unwinds a stack, and these tables would be a twelfth of it. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
