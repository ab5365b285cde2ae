/* One lock for the kit's rarely changed lists. It is the innermost of the kit's locks: nothing
 * that waits, and no back-end slot, is called under it. It is held across fork. */
#ifndef KIT_LOCK_H
#define KIT_LOCK_H

void kit_lock(void);
void kit_unlock(void);

/* Under the lock: sleeps until some thread calls kit_wake, and may wake early. */
void kit_sleep(void);
void kit_wake(void);

#endif
