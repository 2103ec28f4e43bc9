// Puts a finding's defect back: -DDEFECT_F05, or -DDEFECT_F03_DEADLINE. A value of 0 leaves it out.
#pragma once

#define DEFECT_SPELLING(text) #text
#define DEFECT_VALUE(macro) DEFECT_SPELLING(macro)
// An undefined macro spells its own name, so no list of defaults is needed.
#define DEFECT(finding) (DEFECT_VALUE(DEFECT_##finding)[0] == '1')
// A client that has lost its place in the stream believes whatever it reads next. So the defects that
// lose it switch the checks on input off for the rest of that connection.
#define CARELESS(finding) (DEFECT(finding) || outOfStep_)
