// Package plan decides which operations take a stack set's instances from the state that was read to the one that is
// wanted. It does no I/O.
//
// Take this organisation, and a sync with Prune whose groups are the root with Days=14, less account E, and Child
// with Days=365, both in one region:
//
//	Root
//	  Parent      A
//	    Child     B, C
//	  Other       D, E
//
//	Account  Instance              Wanted    Step
//	A        CURRENT, Days=14      Days=14   none
//	B        CURRENT, Days=14      Days=365  update B, since the narrower group wins
//	C        none                  Days=365  create through Child, INTERSECTION C
//	D        OUTDATED, Days=14     Days=14   update D
//	E        CURRENT, from Other   nothing   delete through Other, INTERSECTION E, after all the others
//
// [Deploy], [Update] and [Delete] each turn a [State] into a [Plan]. The caller submits only the plan's first [Step],
// adds its outcome to [State.History], reads the state again and plans again, until no step is left. The history is
// what makes a plan shrink where the state does not show the work, as after a redeployment.
//
// Every plan has the same shape. It finds the accounts that a selection takes in (members.go), and the task that each
// of their places needs (deploy.go, update.go, and for deletes removal.go). It then joins the tasks into steps
// (schedule.go), and sees to the set's auto-deployment targets (targets.go).
//
// The table above needs to know which accounts an OU holds. Where there is no [State.Organization] to say so, the files
// named unknown_*.go let AWS find the accounts, and delete only what the results of a create prove to be unwanted.
// The other files can be read without them.
package plan
