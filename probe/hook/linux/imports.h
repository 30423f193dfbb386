/* Leads the calls that a module makes to the GPU's libraries, by linking to them, to our wrappers.
 */
#ifndef PROBE_HOOK_LINUX_IMPORTS_H
#define PROBE_HOOK_LINUX_IMPORTS_H

/* Covers every module that is loaded. It may be repeated. */
void imports_redirect(void);

#endif
