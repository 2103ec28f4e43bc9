// Puts a finding's defect back: -DDEFECT_F05, or -DDEFECT_F03_DEADLINE. A value of 0 leaves it out.
#pragma once

#define DEFECT_SPELLING(text) #text
#define DEFECT_VALUE(macro) DEFECT_SPELLING(macro)
// An undefined macro spells its own name, so no list of defaults is needed.
#define DEFECT(finding) (DEFECT_VALUE(DEFECT_##finding)[0] == '1')
