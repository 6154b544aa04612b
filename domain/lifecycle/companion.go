package lifecycle

// Companion names an object that serves a driver, such as the Service of its UI. It has no use
// once that driver has stopped, and would not go with it.
type Companion struct {
	APIVersion, Kind, Name string
}

// Exposure says where a driver's UI is reached. Its fields are empty for a way that does not exist.
type Exposure struct {
	// Done is set once the attempt's companions exist.
	Done bool
	// Address is the Service's IP with the Port.
	Service, Address string
	Port             int32
	// URL is that of the Ingress.
	Ingress, URL string
}
