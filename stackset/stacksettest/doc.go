// Package stacksettest is a stateful fake of CloudFormation's stack set API, of Cloud Control for
// the same sets, and of the reads of AWS Organizations. It speaks the wire protocols, so the real
// SDK clients talk to it, in memory or on loopback.
//
// A test seeds the fake, runs the code under test on [Fake.Config], and reads the outcome:
//
//	fake := stacksettest.New()
//	fake.AddOU("r-ab12", "")
//	fake.AddOU("ou-ab12-prodprod", "r-ab12", "111122223333")
//	fake.AddStackSet(stacksettest.StackSet{Name: "baseline", ServiceManaged: true})
//
//	deploy(fake.Config())
//
//	instances := fake.Instances("baseline")
//
// The fake was written from AWS's documentation and from users' reports. Where those leave a
// behaviour open, [Options.Contrary] selects the other one. It runs no template.
package stacksettest
